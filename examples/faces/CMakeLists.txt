find_path(WEEBILL_STB_FOLDER stb_image.h PATH_SUFFIXES stb REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(weebill_faces ${sources})
set_target_properties(weebill_faces PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(weebill_faces SYSTEM PRIVATE ${WEEBILL_STB_FOLDER})
target_link_libraries(weebill_faces PRIVATE weebill::weebill weebill_options)

# Optimising the picture codecs would take most of the build time.
set_source_files_properties(stb.cc PROPERTIES COMPILE_OPTIONS "-O0;-fwrapv")
