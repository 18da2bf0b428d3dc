# What the build type MinSizeRel means here: the library that goes into an app.
# The microkernels are compiled as in a release build. docs/size.md has figures.
if(NOT CMAKE_BUILD_TYPE STREQUAL "MinSizeRel")
  return()
endif()

# Exceptions stay, since a failed allocation is one. They need unwind tables only
# at calls, and only for functions that can throw.
add_compile_options(-flto -fno-asynchronous-unwind-tables -fno-unwind-tables)
# Apple's runtime matches exceptions by address, and this would give us copies of its types.
if(NOT APPLE)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
add_link_options(-flto)
set(weebill_without_lto -fno-lto)
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  return()
endif()

add_compile_options(-Oz -fwhole-program-vtables -fvirtual-function-elimination)
list(APPEND weebill_without_lto -fno-whole-program-vtables -fno-virtual-function-elimination)
add_link_options(LINKER:-mllvm,-machine-outliner-reruns=3 LINKER:-mllvm,-enable-merge-functions
  LINKER:-mllvm,-enable-misched=false LINKER:-mllvm,-enable-post-misched=false)
if(APPLE)
  return()
endif()

add_compile_options(-fomit-frame-pointer)
# These need LLD. An outlined function costs about 28 bytes of unwind tables,
# which the outliner does not count.
add_link_options(LINKER:--icf=all,-O2,--hash-style=gnu LINKER:-mllvm,-outliner-benefit-threshold=28)
if(ANDROID)
  add_link_options(LINKER:--pack-dyn-relocs=android)  # From Android 6.
else()
  add_link_options(LINKER:-z,pack-relative-relocs)  # From glibc 2.36.
endif()
