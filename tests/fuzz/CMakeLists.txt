# The mutator reads flatbuffers by reflection, on one schema that includes all others.
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/schema/*.fbs)
list(JOIN schemas "\";\ninclude \"" includes)
file(CONFIGURE OUTPUT all.fbs CONTENT "include \"@includes@\";\n" @ONLY)
list(TRANSFORM schemas PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(OUTPUT all.bfbs
  COMMAND ${WEEBILL_FLATC} --binary --schema --no-warnings -I ${PROJECT_SOURCE_DIR} all.fbs
  DEPENDS ${schemas} ${CMAKE_CURRENT_BINARY_DIR}/all.fbs)
add_custom_target(weebill_fuzz_schemas DEPENDS all.bfbs)

# Other presets declare it without building it, so that it is linted.
if(NOT WEEBILL_BUILD_FUZZER)
  set(exclude EXCLUDE_FROM_ALL)
endif()
file(GLOB sources CONFIGURE_DEPENDS mutation/*.cc)
add_library(weebill_mutation STATIC EXCLUDE_FROM_ALL ${sources})
weebill_unite_folders(weebill_mutation)
add_dependencies(weebill_mutation weebill_fuzz_schemas)
target_compile_definitions(weebill_mutation PRIVATE
  WEEBILL_FUZZ_SCHEMAS="${CMAKE_CURRENT_BINARY_DIR}/all.bfbs")
# It is not under test, and would otherwise take longer than what is.
target_compile_options(weebill_mutation PRIVATE -O1 -fno-sanitize=all)
target_link_libraries(weebill_mutation PRIVATE weebill_schema weebill_memory weebill_protozero)

file(GLOB sources CONFIGURE_DEPENDS main.cc targets/*.cc)
add_executable(weebill_fuzzer ${exclude} ${sources})
weebill_unite_folders(weebill_fuzzer)

add_library(weebill_npy OBJECT EXCLUDE_FROM_ALL
  ../../runner/data/array.cc ../../runner/data/npy.cc ../../runner/text.cc)
target_link_libraries(weebill_npy PRIVATE weebill weebill_base)
target_link_libraries(weebill_fuzzer PRIVATE weebill_engine weebill_npy weebill_mutation)

if(WEEBILL_BUILD_FUZZER)
  target_link_options(weebill_fuzzer PRIVATE -fsanitize=fuzzer)
  # Coverage is counted in the code that makes decisions, and not in tests or microkernels.
  # Tracing comparisons would slow every run, and the mutator knows which numbers matter.
  foreach(part graph memory reference ops passes formats engine npy)
    target_compile_options(weebill_${part} PRIVATE -fsanitize=fuzzer-no-link
      -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
      -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/not_counted.txt)
  endforeach()
  # Parsing the same headers would be a third of this build.
  foreach(part ops passes formats engine)
    target_precompile_headers(weebill_${part} PRIVATE
      <algorithm> <cmath> <map> <numeric> <absl/strings/str_cat.h>
      ${PROJECT_SOURCE_DIR}/ops/graph_builder.h ${PROJECT_SOURCE_DIR}/ops/operator.h)
  endforeach()
  target_precompile_headers(weebill_reference PRIVATE
    <algorithm> <cmath> ${PROJECT_SOURCE_DIR}/ops/tensor.h)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/formats/tflite/flex_options.cc
    DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  # With the sanitizers' checks in them, some loops cannot be unrolled as they ask.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/ops/kernels/int8/x86/int8_avx2.cc
    DIRECTORY ${PROJECT_SOURCE_DIR}/ops PROPERTIES COMPILE_OPTIONS -Wno-pass-failed)
endif()
