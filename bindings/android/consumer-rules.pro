# The JNI library finds these classes, and their fields and methods, by name.
-keep class org.weebill.* { *; }
