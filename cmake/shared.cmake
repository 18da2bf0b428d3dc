# libweebill.so, which exports the C API and nothing else.

# The engine comes as objects, since a linker takes nothing from an archive unasked.
add_library(weebill_shared SHARED $<TARGET_OBJECTS:weebill_engine>)
add_library(weebill::shared ALIAS weebill_shared)
target_link_libraries(weebill_shared PRIVATE weebill_engine)
target_include_directories(weebill_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(weebill_shared PROPERTIES
  OUTPUT_NAME weebill
  EXPORT_NAME shared
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  # It changes only if the C API ever breaks a program that was built before.
  SOVERSION 0)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT WEEBILL_INSTALL)
  set_target_properties(weebill_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Hidden visibility is not enough: templates of the standard library ask to be exported.
set(weebill_exports ${PROJECT_BINARY_DIR}/weebill.exports)
if(APPLE)
  file(CONFIGURE OUTPUT ${weebill_exports} CONTENT "_weebill_*\n")
  target_link_options(weebill_shared PRIVATE LINKER:-exported_symbols_list,${weebill_exports})
else()
  file(CONFIGURE OUTPUT ${weebill_exports} CONTENT "{ global: weebill_*; local: *; };\n")
  target_link_options(weebill_shared PRIVATE
    LINKER:--version-script=${weebill_exports} LINKER:--exclude-libs=ALL LINKER:--as-needed)
endif()
set_target_properties(weebill_shared PROPERTIES LINK_DEPENDS ${weebill_exports})

# Android 15 may have pages of 16 KB. The usual 64 KB of arm64 would pad the file.
if(ANDROID OR (LINUX AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$"))
  target_link_options(weebill_shared PRIVATE LINKER:-z,max-page-size=16384)
endif()
