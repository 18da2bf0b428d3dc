# Builds the package as `python/weebill` in the build folder, ready to import.
# pip comes here too, by way of the root's `pyproject.toml`.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cc)
# nanobind's own files are not ours to unite or to lint.
block()
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
  nanobind_build_library(nanobind-static AS_SYSINCLUDE)
endblock()
nanobind_add_module(weebill_python NB_STATIC ${sources})
weebill_unite_folders(weebill_python)
target_link_libraries(weebill_python PRIVATE weebill_program)

set(package ${PROJECT_BINARY_DIR}/python/weebill)
set_target_properties(weebill_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS weebill/*.py weebill/*.pyi weebill/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

if(APPLE)
  set_target_properties(weebill_python PROPERTIES INSTALL_RPATH @loader_path/libs)
else()
  set_target_properties(weebill_python PROPERTIES INSTALL_RPATH $ORIGIN/libs)
  # An RPATH, unlike a RUNPATH, also serves the libraries in `libs`. And other
  # modules have an Abseil or a oneTBB of their own, which must not meet ours.
  target_link_options(weebill_python PRIVATE LINKER:--disable-new-dtags LINKER:--exclude-libs,ALL)
endif()

# Only `cmake --install --component python` installs these.
install(TARGETS weebill_python DESTINATION weebill COMPONENT python EXCLUDE_FROM_ALL)
install(CODE "set(module \"$<TARGET_FILE:weebill_python>\")" COMPONENT python EXCLUDE_FROM_ALL)
install(SCRIPT copy_libraries.cmake COMPONENT python EXCLUDE_FROM_ALL)
include(licenses.cmake)
