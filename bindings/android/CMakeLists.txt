# Java loads it by name, and it finds libweebill beside it.
add_library(weebill_jni SHARED src/main/cpp/call.cc src/main/cpp/native.cc src/main/cpp/structs.cc)
target_link_libraries(weebill_jni PRIVATE weebill_shared weebill_options)
target_compile_options(weebill_jni PRIVATE -fno-exceptions -fno-rtti)

if(ANDROID)
  # Android 15 runs with pages of 16 KB, and NDKs before r28 align to 4.
  target_link_options(weebill_jni PRIVATE LINKER:-z,max-page-size=16384)
  target_link_options(weebill_shared PRIVATE LINKER:-z,max-page-size=16384)
else()
  # Naming a component keeps it from asking for AWT, which a headless JDK lacks.
  find_package(JNI REQUIRED COMPONENTS JVM)
  target_link_libraries(weebill_jni PRIVATE JNI::JNI)
endif()
