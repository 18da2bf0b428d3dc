# Installed packages come first. Phones and other systems get pinned releases.
include(FetchContent)

macro(weebill_dependency package repository tag)
  FetchContent_Declare(${package}
    GIT_REPOSITORY https://github.com/${repository}.git
    GIT_TAG ${tag}
    GIT_SHALLOW ON
    SYSTEM
    FIND_PACKAGE_ARGS CONFIG ${ARGN})
  FetchContent_MakeAvailable(${package})
endmacro()

set(ABSL_PROPAGATE_CXX_STD ON)
set(FLATBUFFERS_BUILD_TESTS OFF CACHE BOOL "")
set(FLATBUFFERS_BUILD_FLATC OFF CACHE BOOL "")
set(HWY_ENABLE_TESTS OFF CACHE BOOL "")
set(HWY_ENABLE_EXAMPLES OFF CACHE BOOL "")
set(HWY_ENABLE_CONTRIB OFF CACHE BOOL "")
set(TBB_TEST OFF CACHE BOOL "")

weebill_dependency(absl abseil/abseil-cpp 20220623.1)
weebill_dependency(TBB uxlfoundation/oneTBB v2021.8.0)
weebill_dependency(hwy google/highway 1.0.3)
weebill_dependency(flatbuffers google/flatbuffers v2.0.8 NAMES flatbuffers Flatbuffers FlatBuffers)

# Only headers, and no CMake package. So a cross build may use the host's.
find_path(WEEBILL_PROTOZERO_INCLUDE protozero/pbf_reader.hpp)
if(NOT WEEBILL_PROTOZERO_INCLUDE)
  FetchContent_Declare(protozero
    GIT_REPOSITORY https://github.com/mapbox/protozero.git
    GIT_TAG v1.7.1
    GIT_SHALLOW ON
    SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(protozero)
  set(WEEBILL_PROTOZERO_INCLUDE ${protozero_SOURCE_DIR}/include)
endif()

# Fetched projects name their targets without a namespace.
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
if(NOT TARGET flatbuffers::flatbuffers)
  add_library(flatbuffers::flatbuffers ALIAS flatbuffers)
endif()

# It runs on the build machine, and must be the same release as the headers.
find_program(WEEBILL_FLATC flatc REQUIRED)
