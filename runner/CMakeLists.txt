weebill_dependency(CLI11 CLIUtils/CLI11 v2.1.2)
weebill_dependency(nlohmann_json nlohmann/json v3.11.2)
find_path(WEEBILL_STB_FOLDER stb_image.h PATH_SUFFIXES stb)
if(NOT WEEBILL_STB_FOLDER)
  # It has no releases, and a shallow clone cannot reach a commit.
  FetchContent_Declare(stb
    GIT_REPOSITORY https://github.com/nothings/stb.git
    GIT_TAG 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55)
  FetchContent_MakeAvailable(stb)
  set(WEEBILL_STB_FOLDER ${stb_SOURCE_DIR} CACHE PATH "Where stb_image.h is" FORCE)
endif()
find_path(WEEBILL_EXIF_FOLDER libexif/exif-data.h REQUIRED)
find_library(WEEBILL_EXIF_LIBRARY exif REQUIRED)
find_path(WEEBILL_MD_FOLDER sha2.h REQUIRED)
find_library(WEEBILL_MD_LIBRARY md REQUIRED)
find_package(Threads REQUIRED)

# All but `main`, so that the Python package can hold it too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cc)
add_library(weebill_program STATIC ${sources})
weebill_unite_folders(weebill_program)
target_include_directories(weebill_program PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(weebill_program SYSTEM PRIVATE
  ${WEEBILL_STB_FOLDER} ${WEEBILL_EXIF_FOLDER} ${WEEBILL_MD_FOLDER})
target_link_libraries(weebill_program
  PUBLIC weebill weebill_options
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    ${WEEBILL_EXIF_LIBRARY} ${WEEBILL_MD_LIBRARY} Threads::Threads)

# These run once, and optimising them would take most of the runner's build time.
set_source_files_properties(command_line.cc commands/json.cc PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(data/stb_image.cc PROPERTIES COMPILE_OPTIONS "-O1;-fwrapv")

add_executable(weebill_runner main.cc)
target_link_libraries(weebill_runner PRIVATE weebill_program)
set_target_properties(weebill_runner PROPERTIES
  OUTPUT_NAME weebill RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
