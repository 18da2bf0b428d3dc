# For `cmake -C`: the engine alone, with all that it needs inside.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(WEEBILL_BUNDLE_DEPENDENCIES ON CACHE BOOL "")
foreach(part BUILD_RUNNER BUILD_EXAMPLES BUILD_TESTS BUILD_BENCHMARKS INSTALL)
  set(WEEBILL_${part} OFF CACHE BOOL "")
endforeach()
