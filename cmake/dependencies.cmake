# Installed packages come first. Phones and other systems get pinned releases.
include(FetchContent)

# The pinned releases ask for policies that CMake 4 has dropped.
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
cmake_host_system_information(RESULT weebill_host_distribution QUERY DISTRIB_ID)

# Downloads a pinned release, unless FETCHCONTENT_SOURCE_DIR_<PACKAGE> names a
# folder that has it, and sets `<package>_source`.
function(weebill_fetch package repository tag)
  FetchContent_Declare(${package}
    GIT_REPOSITORY https://github.com/${repository}.git
    GIT_TAG ${tag}
    GIT_SHALLOW ON
    SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${package})
  FetchContent_GetProperties(${package} SOURCE_DIR source)
  set(${package}_source ${source} PARENT_SCOPE)
endfunction()

# `package` is its name for FetchContent. If that did not bring it, the system did.
function(weebill_license_files result name package debian_package)
  FetchContent_GetProperties(${package} SOURCE_DIR source)
  if(source)
    file(GLOB files ${source}/LICENSE* ${source}/third-party-programs.txt)
  else()
    file(GLOB files /usr/share/doc/${debian_package}/copyright /usr/share/licenses/${name}/*)
  endif()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Compiles only those of a project's targets that we link, and installs none.
function(weebill_build_from_source package repository tag)
  weebill_fetch(${package} ${repository} ${tag})
  set(BUILD_SHARED_LIBS OFF)
  set(ANDROID_STL c++_static)  # Otherwise oneTBB copies a file that NDKs since r25 lack.
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  set(CMAKE_MESSAGE_LOG_LEVEL ERROR)
  set(CMAKE_WARN_DEPRECATED OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)  # Hidden symbols in static libraries.
  # Their warnings are not ours to mend.
  string(APPEND CMAKE_CXX_FLAGS " -w -ffunction-sections -fdata-sections")
  add_subdirectory(${${package}_source} ${PROJECT_BINARY_DIR}/_deps/${package} EXCLUDE_FROM_ALL SYSTEM)
  set(${package}_source ${${package}_source} PARENT_SCOPE)
endfunction()

# Further arguments go to `find_package`.
macro(weebill_dependency package repository tag)
  find_package(${package} CONFIG QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    weebill_build_from_source(${package} ${repository} ${tag})
  endif()
endmacro()

# For a library whose code ends up in ours. A Debian host has its source, with
# security fixes, as a package.
macro(weebill_linked_dependency package repository tag debian_package)
  if(WEEBILL_BUNDLE_DEPENDENCIES)
    string(TOUPPER FETCHCONTENT_SOURCE_DIR_${package} weebill_folder_variable)
    if(weebill_host_distribution STREQUAL debian AND NOT ${weebill_folder_variable})
      set(${weebill_folder_variable} ${PROJECT_BINARY_DIR}/_deps/${debian_package})
      execute_process(COMMAND_ERROR_IS_FATAL ANY
        COMMAND ${PROJECT_SOURCE_DIR}/scripts/debian-source ${debian_package} ${${weebill_folder_variable}})
    endif()
    weebill_build_from_source(${package} ${repository} ${tag})
  else()
    weebill_dependency(${package} ${repository} ${tag})
  endif()
endmacro()

# Compiles a dependency's target with a copy of one file, in which a text is replaced.
# In a release that lacks the text, nothing changes.
function(weebill_patch target file old new)
  get_target_property(folder ${target} SOURCE_DIR)
  set(copy ${PROJECT_BINARY_DIR}/_deps/patched/${file})
  file(READ ${folder}/${file} text)
  string(REPLACE "${old}" "${new}" text "${text}")
  file(CONFIGURE OUTPUT ${copy} CONTENT "@text@" @ONLY)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources REPLACE "^${file}$" ${copy})
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
  target_compile_options(${target} PRIVATE -iquote${folder})
endfunction()

set(ABSL_PROPAGATE_CXX_STD ON CACHE BOOL "")
set(TBB_TEST OFF CACHE BOOL "")
set(TBB_STRICT OFF CACHE BOOL "")
set(TBBMALLOC_BUILD OFF CACHE BOOL "")
set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON CACHE BOOL "")

# An app that adds us as a subdirectory may have brought its own.
if(NOT TARGET absl::status)
  weebill_linked_dependency(absl abseil/abseil-cpp 20220623.1 abseil)
  if(absl_source AND CMAKE_BUILD_TYPE STREQUAL "MinSizeRel")
    # Our statuses hold no cords, but these lines would link 35 KB of code for them.
    weebill_patch(absl_cord cord.cc "is_tree());\n  CordzInfo::MaybeUntrackCord(contents_.cordz_info());" "is_tree());")
    weebill_patch(absl_statusor statusor.cc "status.ToString()" "status.message()")
  endif()
endif()
if(NOT TARGET TBB::tbb)
  weebill_linked_dependency(TBB uxlfoundation/oneTBB v2021.8.0 onetbb)
  if(TBB_source)
    # These lists of waiting threads take 80 KB, and our own copy serves few threads.
    weebill_patch(tbb address_waiter.cpp "num_address_waiters = 2 << 10" "num_address_waiters = 32")
    target_compile_options(tbb PRIVATE -U__TBB_USE_ITT_NOTIFY)  # Hooks for Intel's profilers.
  endif()
endif()

# Of the rest we use only headers, so a cross build may use the host's.
function(weebill_headers target header package repository tag folder)
  string(TOUPPER WEEBILL_${package}_INCLUDE include)
  find_path(${include} ${header})
  if(NOT ${include})
    weebill_fetch(${package} ${repository} ${tag})
    set(${include} ${${package}_source}/${folder})
  endif()
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${${include}})
endfunction()

weebill_headers(weebill_hwy hwy/highway.h hwy google/highway 1.0.3 .)
weebill_headers(weebill_protozero protozero/pbf_reader.hpp protozero mapbox/protozero v1.7.1 include)

# The compiler runs on the build machine, and must be of the headers' release.
find_program(WEEBILL_FLATC flatc REQUIRED)
execute_process(COMMAND ${WEEBILL_FLATC} --version OUTPUT_VARIABLE weebill_flatc_version)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" weebill_flatc_version "${weebill_flatc_version}")
weebill_headers(weebill_flatbuffers flatbuffers/flatbuffers.h
  flatbuffers google/flatbuffers v${weebill_flatc_version} include)
