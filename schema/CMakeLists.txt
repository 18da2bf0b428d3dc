# `schema/a/b.fbs` becomes the header "schema/a/b_generated.h".
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.fbs)
set(generated ${PROJECT_BINARY_DIR}/generated)
foreach(schema IN LISTS schemas)
  cmake_path(GET schema PARENT_PATH folder)
  cmake_path(GET schema STEM name)
  # Operators hold their attributes as plain structs, and their type tables let
  # a reader check every enum. Files are read in place.
  set(object_api "")
  if(folder STREQUAL "schema/ops")
    set(object_api --gen-object-api --reflect-types)
  endif()
  set(header ${generated}/${folder}/${name}_generated.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${WEEBILL_FLATC} --cpp --scoped-enums ${object_api} --keep-prefix --no-warnings
            -I . -o ${generated}/${folder} ${schema}
    DEPENDS ${PROJECT_SOURCE_DIR}/${schema}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  list(APPEND headers ${header})
endforeach()

add_custom_target(weebill_schema_headers DEPENDS ${headers})
add_library(weebill_schema INTERFACE)
add_dependencies(weebill_schema weebill_schema_headers)
target_include_directories(weebill_schema SYSTEM INTERFACE ${generated})
target_link_libraries(weebill_schema INTERFACE weebill_flatbuffers)
