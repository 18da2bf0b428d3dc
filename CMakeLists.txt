cmake_minimum_required(VERSION 3.25)
project(weebill VERSION 0.1.0 LANGUAGES CXX)

option(WEEBILL_BUILD_RUNNER "Build the weebill program" ${PROJECT_IS_TOP_LEVEL})
option(WEEBILL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEEBILL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEEBILL_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEEBILL_BUNDLE_DEPENDENCIES "Compile Abseil and oneTBB, and link them statically" OFF)
option(WEEBILL_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# All of it may end up in a shared library, which exports only the C API.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Each folder links only the folders that it may include.
add_subdirectory(schema)
weebill_folder(graph weebill_schema)
weebill_folder(memory)
weebill_folder(scheduler TBB::tbb)
add_subdirectory(ops)
weebill_folder(passes weebill_ops)
weebill_folder(formats weebill_ops)
target_link_libraries(weebill_formats PRIVATE weebill_protozero)
# Otherwise FlexBuffers needs its library, to parse strings that we never ask it to.
set_source_files_properties(formats/tflite/lowerings/movement/detection.cc
  PROPERTIES COMPILE_DEFINITIONS FLATBUFFERS_LOCALE_INDEPENDENT=0)
weebill_folder(engine weebill_passes weebill_formats weebill_scheduler)
target_include_directories(weebill_engine PUBLIC include)
target_compile_definitions(weebill_engine PRIVATE WEEBILL_VERSION="${PROJECT_VERSION}")

# What an app links: the public headers, and none of the internal ones.
add_library(weebill INTERFACE)
add_library(weebill::weebill ALIAS weebill)
target_include_directories(weebill INTERFACE include)
target_compile_features(weebill INTERFACE cxx_std_20)
target_link_libraries(weebill INTERFACE $<LINK_ONLY:weebill_engine>)

if(WEEBILL_BUILD_RUNNER)
  add_subdirectory(runner)
endif()
if(WEEBILL_BUILD_EXAMPLES)
  add_subdirectory(examples/search)
endif()
if(WEEBILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WEEBILL_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
