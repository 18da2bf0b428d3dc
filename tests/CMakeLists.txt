weebill_dependency(GTest google/googletest release-1.12.1)

# Makes the program `<name>_test` from the sources given.
function(weebill_test name library)
  if(NOT ARGN)
    return()
  endif()
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE ${library} GTest::gmock GTest::gtest_main)
  # Optimising the test bodies would take longer than running them.
  target_compile_options(${name}_test PRIVATE -O0)
  weebill_unite_folders(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB_RECURSE kernel_tests CONFIGURE_DEPENDS ops/kernels/*.cc)
weebill_test(kernels "weebill_kernels;weebill_reference" ${kernel_tests})
# A small build would drop the virtual functions that only GoogleTest's library calls.
target_compile_options(kernels_test PRIVATE ${weebill_without_lto})

foreach(folder graph memory scheduler)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  weebill_test(${folder} weebill_${folder} ${sources})
endforeach()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(weebill_test_support STATIC ${support_sources})
target_link_libraries(weebill_test_support PUBLIC weebill_engine GTest::gmock)
target_compile_options(weebill_test_support PRIVATE -O0)
weebill_unite_folders(weebill_test_support)

foreach(folder ops passes formats engine)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/tests/ops/kernels/")
  weebill_test(${folder} weebill_test_support ${sources})
endforeach()

# The rest of the runner is tested from Python, as a program.
weebill_test(runner weebill_base
  ${CMAKE_CURRENT_SOURCE_DIR}/runner/statistics_test.cc ${PROJECT_SOURCE_DIR}/runner/timing/statistics.cc)

add_subdirectory(fuzz)
