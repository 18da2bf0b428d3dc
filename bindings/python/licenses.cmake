# Installs the licence of each dependency that the wheel holds, from the copy that was built in.

function(weebill_install_license name)
  if(NOT ARGN)
    message(WARNING "The licence of ${name} was not found. Add it before you pass this wheel on.")
  endif()
  install(FILES ${ARGN} DESTINATION weebill/licenses/${name} COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

function(weebill_find_license name package debian_package)
  weebill_license_files(files ${name} ${package} ${debian_package})
  weebill_install_license(${name} ${files})
endfunction()

weebill_find_license(abseil-cpp absl libabsl-dev)
weebill_find_license(cli11 CLI11 libcli11-dev)
weebill_find_license(flatbuffers flatbuffers libflatbuffers-dev)
weebill_find_license(highway hwy libhwy-dev)
weebill_find_license(libexif exif libexif-dev)
weebill_find_license(libmd md libmd-dev)
weebill_find_license(nlohmann-json nlohmann_json nlohmann-json3-dev)
weebill_find_license(onetbb TBB libtbb-dev)
weebill_find_license(protozero protozero libprotozero-dev)
weebill_find_license(stb stb libstb-dev)

# Debian's notice only points to this text.
if(EXISTS /usr/share/common-licenses/LGPL-2.1)
  weebill_install_license(libexif /usr/share/common-licenses/LGPL-2.1)
endif()

file(GLOB files ${NB_DIR}/../nanobind-*.dist-info/licenses/*)
weebill_install_license(nanobind ${files})

# nanobind's copy of robin-map has its licence only at the top of each header.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(FIND "${header}" "#ifndef" length)
string(SUBSTRING "${header}" 0 ${length} license)
file(CONFIGURE OUTPUT robin-map/LICENSE CONTENT "@license@" @ONLY)
weebill_install_license(robin-map ${CMAKE_CURRENT_BINARY_DIR}/robin-map/LICENSE)
