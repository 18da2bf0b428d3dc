# A file in `kernels/` is compiled according to the end of its name:
#   _<isa>.cc  with that instruction set's flags, on its architecture alone;
#   _simd.cc   once for each Highway target, with WEEBILL_SIMD_TARGET set to
#              `portable`, `neon`, `avx2` or `avx512` to name its namespace;
#   otherwise  once, for the baseline CPU.
set(avx2_flags -mavx2 -mfma -mf16c -mbmi -mbmi2)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
set(avx512vnni_flags ${avx512_flags} -mavx512vnni)
set(neondot_flags -march=armv8.2-a+dotprod)
set(neoni8mm_flags -march=armv8.2-a+dotprod+i8mm)
set(neonfp16_flags -march=armv8.2-a+fp16)
set(simd_targets portable neon avx2 avx512)

set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(APPEND isas avx2 avx512 avx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  list(APPEND isas neon neondot neoni8mm neonfp16)
endif()

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels/*.cc)
set(baseline_sources ${kernel_sources})
list(FILTER baseline_sources EXCLUDE REGEX
  "_(simd|portable|neon|neondot|neoni8mm|neonfp16|avx2|avx512|avx512vnni)\\.cc$")
add_library(weebill_kernels STATIC ${baseline_sources})
target_link_libraries(weebill_kernels PUBLIC weebill_base)
weebill_unite_folders(weebill_kernels)
# Every arm64 CPU has NEON, so an app has no use for the portable rows of the tables.
if(CMAKE_BUILD_TYPE STREQUAL "MinSizeRel" AND neon IN_LIST isas)
  target_compile_definitions(weebill_kernels PRIVATE WEEBILL_NEON_ONLY)
endif()

foreach(isa IN LISTS isas)
  set(ending ${isa})
  if(isa IN_LIST simd_targets)
    set(ending "(${isa}|simd)")
  endif()
  set(sources ${kernel_sources})
  list(FILTER sources INCLUDE REGEX "_${ending}\\.cc$")
  if(NOT sources)
    continue()
  endif()
  add_library(weebill_kernels_${isa} OBJECT ${sources})
  target_link_libraries(weebill_kernels_${isa} PRIVATE weebill_base weebill_hwy)
  # Optimised in debug builds too: an inline function left out of line here
  # could be the copy that the linker gives to a CPU without these instructions.
  target_compile_options(weebill_kernels_${isa} PRIVATE ${${isa}_flags} -O2 ${weebill_without_lto})
  # Highway's assertions, which a sanitizer turns on, need its library.
  target_compile_definitions(weebill_kernels_${isa} PRIVATE
    WEEBILL_SIMD_TARGET=${isa} HWY_DISABLE_PCLMUL_AES HWY_IS_DEBUG_BUILD=0
    $<IF:$<STREQUAL:${isa},portable>,HWY_COMPILE_ONLY_SCALAR,HWY_COMPILE_ONLY_STATIC>)
  set_target_properties(weebill_kernels_${isa} PROPERTIES UNITY_BUILD OFF)
  target_sources(weebill_kernels PRIVATE $<TARGET_OBJECTS:weebill_kernels_${isa}>)
endforeach()

# The reference loops stand alone, so that kernel tests need nothing more.
file(GLOB_RECURSE reference_sources CONFIGURE_DEPENDS reference/*.cc)
add_library(weebill_reference STATIC ${reference_sources})
target_link_libraries(weebill_reference PUBLIC weebill_graph)
weebill_unite_folders(weebill_reference)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${kernel_sources} ${reference_sources})
add_library(weebill_ops STATIC ${sources})
target_link_libraries(weebill_ops PUBLIC weebill_kernels weebill_reference weebill_memory)
weebill_unite_folders(weebill_ops)
