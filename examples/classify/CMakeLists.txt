# A project of its own, which builds against an installed Weebill.
cmake_minimum_required(VERSION 3.25)
project(classify LANGUAGES C)

find_package(weebill 0.1 REQUIRED)
find_path(STB_FOLDER stb_image.h PATH_SUFFIXES stb REQUIRED)

add_executable(classify classify.c)
target_include_directories(classify SYSTEM PRIVATE ${STB_FOLDER})
target_link_libraries(classify PRIVATE weebill::shared)
