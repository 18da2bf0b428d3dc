# Java loads it by name. It reaches the engine through the C API of libweebill.
add_library(weebill_jni SHARED src/main/cpp/call.cc src/main/cpp/native.cc src/main/cpp/structs.cc)
target_link_libraries(weebill_jni PRIVATE weebill_shared weebill_options)
target_compile_options(weebill_jni PRIVATE -fno-exceptions -fno-rtti)
if(NOT APPLE)
  # Android 15 may have pages of 16 KB, and NDKs before r28 align to 4.
  target_link_options(weebill_jni PRIVATE LINKER:-z,max-page-size=16384 LINKER:--as-needed)
endif()

if(NOT ANDROID)
  # Without JAVA_HOME, CMake knows only the folders of a few old JDKs.
  if(NOT DEFINED JAVA_HOME AND NOT DEFINED ENV{JAVA_HOME})
    find_program(WEEBILL_JAVAC javac REQUIRED)
    file(REAL_PATH ${WEEBILL_JAVAC} javac)
    get_filename_component(JAVA_HOME ${javac}/../.. ABSOLUTE)
  endif()
  # Naming a component keeps it from asking for AWT, which a headless JDK lacks.
  find_package(JNI REQUIRED COMPONENTS JVM)
  target_link_libraries(weebill_jni PRIVATE JNI::JNI)
endif()
