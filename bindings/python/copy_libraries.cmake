# Installs the shared libraries that `module` needs, other than the C and C++
# runtimes. In a wheel that pip builds, those are the runner's libexif and libmd.
# libexif is under the LGPL, so it stays a file of its own that a user can replace.
file(GET_RUNTIME_DEPENDENCIES
  MODULES ${module}
  RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES
    "^(ld-|libc\\.musl-)" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so" "^/(usr/lib|System)/")

set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/weebill/libs)
file(MAKE_DIRECTORY ${folder})
foreach(library IN LISTS libraries)
  # A wheel cannot hold links, so the file takes the name that is asked for.
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${folder}/${name})
endforeach()
