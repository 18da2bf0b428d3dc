find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_path(WEEBILL_STB_FOLDER stb_image.h PATH_SUFFIXES stb REQUIRED)
find_path(WEEBILL_EXIF_FOLDER libexif/exif-data.h REQUIRED)
find_library(WEEBILL_EXIF_LIBRARY exif REQUIRED)
find_path(WEEBILL_MD_FOLDER sha2.h REQUIRED)
find_library(WEEBILL_MD_LIBRARY md REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(weebill_runner ${sources})
weebill_unite_folders(weebill_runner)
set_target_properties(weebill_runner PROPERTIES
  OUTPUT_NAME weebill RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(weebill_runner PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(weebill_runner SYSTEM PRIVATE
  ${WEEBILL_STB_FOLDER} ${WEEBILL_EXIF_FOLDER} ${WEEBILL_MD_FOLDER})
target_link_libraries(weebill_runner PRIVATE
  weebill weebill_options CLI11::CLI11 nlohmann_json::nlohmann_json
  ${WEEBILL_EXIF_LIBRARY} ${WEEBILL_MD_LIBRARY} Threads::Threads)

# These run once, and optimising them would take most of the runner's build time.
set_source_files_properties(command_line.cc commands/json.cc PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(data/stb_image.cc PROPERTIES COMPILE_OPTIONS "-O1;-fwrapv")
