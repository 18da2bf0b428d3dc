find_package(CLI11 CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(weebill_search ${sources})
weebill_unite_folders(weebill_search)
set_target_properties(weebill_search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(weebill_search PRIVATE weebill::weebill weebill_options CLI11::CLI11 ICU::uc)

# Optimising the command line's parser would take most of the build time.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
