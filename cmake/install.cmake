# What `cmake --install` gives: the headers, both libraries, a CMake package, a pkg-config file,
# and the runner if it is built.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

# Makes one archive from the objects of `root` and of all that it links and that is built here:
# the other folders, and bundled dependencies. Libraries from elsewhere become its requirements.
function(weebill_merge_archives merged root)
  add_library(${merged} STATIC)
  set(seen "")
  set(waiting ${root})
  while(waiting)
    list(POP_FRONT waiting item)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    # "::@" marks the directory in which a link was made.
    if(item IN_LIST seen OR item MATCHES "^::@|^$")
      continue()
    endif()
    list(APPEND seen ${item})
    set(is_foreign ON)
    if(TARGET ${item})
      get_target_property(is_foreign ${item} IMPORTED)
    endif()
    if(is_foreign)
      # Those that we import under our own name hold only headers.
      if(NOT item MATCHES "^weebill_")
        target_link_libraries(${merged} PRIVATE ${item})
      endif()
      continue()
    endif()
    get_target_property(links ${item} INTERFACE_LINK_LIBRARIES)
    if(links)
      list(APPEND waiting ${links})
    endif()
    get_target_property(type ${item} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      get_target_property(borrowed ${item} SOURCES)
      list(FILTER borrowed INCLUDE REGEX "^\\$<TARGET_OBJECTS:")
      target_sources(${merged} PRIVATE $<TARGET_OBJECTS:${item}> ${borrowed})
    endif()
  endwhile()
endfunction()

weebill_merge_archives(weebill_static weebill_engine)
target_compile_features(weebill_static INTERFACE cxx_std_20)
set_target_properties(weebill_static PROPERTIES
  OUTPUT_NAME weebill EXPORT_NAME weebill LINKER_LANGUAGE CXX)

install(TARGETS weebill_shared weebill_static EXPORT weebill
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/weebill TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
# The libraries hold code of these projects, whether from their headers or from a bundled copy.
function(weebill_install_notice name package debian_package)
  weebill_license_files(files ${name} ${package} ${debian_package})
  install(FILES ${files} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/${name})
endfunction()
weebill_install_notice(abseil-cpp absl libabsl-dev)
weebill_install_notice(flatbuffers flatbuffers libflatbuffers-dev)
weebill_install_notice(highway hwy libhwy-dev)
weebill_install_notice(onetbb TBB libtbb-dev)
weebill_install_notice(protozero protozero libprotozero-dev)
if(TARGET weebill_runner)
  install(TARGETS weebill_runner)
endif()

set(weebill_package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weebill)
get_target_property(weebill_links weebill_static LINK_LIBRARIES)
set(weebill_packages Threads)
foreach(package absl TBB)
  if(weebill_links MATCHES "${package}::")
    list(APPEND weebill_packages ${package})
  endif()
endforeach()
configure_file(cmake/weebill-config.cmake.in weebill-config.cmake @ONLY)
write_basic_package_version_file(weebill-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT weebill FILE weebill-targets.cmake NAMESPACE weebill::
  DESTINATION ${weebill_package_folder})
install(FILES
  ${PROJECT_BINARY_DIR}/weebill-config.cmake ${PROJECT_BINARY_DIR}/weebill-config-version.cmake
  DESTINATION ${weebill_package_folder})

# What a static link needs, for pkg-config: the C++ runtime, and whatever is not bundled.
set(weebill_pc_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER weebill_pc_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(APPEND weebill_pc_runtime ${CMAKE_DL_LIBS})
list(TRANSFORM weebill_pc_runtime PREPEND -l)
list(JOIN weebill_pc_runtime " " weebill_pc_runtime)
list(FILTER weebill_links INCLUDE REGEX "^(absl|TBB)::")
list(TRANSFORM weebill_links REPLACE "^absl::" absl_)
list(TRANSFORM weebill_links REPLACE "^TBB::" "")
list(JOIN weebill_links " " weebill_pc_requirements)

# Its paths are relative to its own place, so that the whole may be moved.
file(RELATIVE_PATH weebill_pc_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/weebill.pc.in weebill.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weebill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
