set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
weebill_dependency(benchmark google/benchmark v1.7.1)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cc)
if(sources)
  add_executable(kernels_benchmark ${sources})
  weebill_unite_folders(kernels_benchmark)
  target_link_libraries(kernels_benchmark PRIVATE weebill_kernels benchmark::benchmark)
endif()

foreach(worker race_worker startup_worker)
  add_executable(${worker} ${worker}.cc)
  target_link_libraries(${worker} PRIVATE weebill weebill_options)
endforeach()
