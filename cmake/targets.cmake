# Options that all of our own code is compiled with. Contraction is off so that
# plain loops round alike on every CPU; kernels ask for fused multiply-adds.
add_library(weebill_options INTERFACE)
target_compile_options(weebill_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -Wno-psabi
  -ffp-contract=off -fno-math-errno -ffunction-sections -fdata-sections
  $<$<BOOL:${WEEBILL_WARNINGS_AS_ERRORS}>:-Werror>)
# GCC 12 reports these on correct code: in the standard library, and in unity builds.
target_compile_options(weebill_options INTERFACE
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
target_link_options(weebill_options INTERFACE
  $<IF:$<PLATFORM_ID:Darwin,iOS>,LINKER:-dead_strip,LINKER:--gc-sections>)

# What the library's folders share: includes from the root, and Abseil.
add_library(weebill_base INTERFACE)
target_include_directories(weebill_base INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(weebill_base SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(weebill_base INTERFACE
  weebill_options absl::cleanup absl::function_ref absl::hash
  absl::inlined_vector absl::status absl::statusor absl::strings absl::str_format)

# With CMAKE_UNITY_BUILD, compiles each folder of the second level, such as
# formats/onnx, as one unit with all below it. That takes a quarter of the time,
# but file-local names must differ within such a folder.
function(weebill_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # This would leak into the next file, and all schema enums share some names.
    file(STRINGS ${source} leaks REGEX "^using enum ")
    if(leaks)
      continue()
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    string(REGEX MATCH "^[^/]+/([^/]+/)?" folder ${path})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the library `weebill_<folder>` from a folder's sources.
function(weebill_folder folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cc)
  add_library(weebill_${folder} STATIC ${sources})
  target_link_libraries(weebill_${folder} PUBLIC weebill_base ${ARGN})
  weebill_unite_folders(weebill_${folder})
endfunction()
