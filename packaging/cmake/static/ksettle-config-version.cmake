# Any version up to this checkout's, within its major version.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../../../CMakeLists.txt project REGEX "^project")
string(REGEX MATCH "([0-9]+)[.0-9]+" PACKAGE_VERSION "${project}")
if(PACKAGE_FIND_VERSION_MAJOR EQUAL CMAKE_MATCH_1 AND
   PACKAGE_FIND_VERSION VERSION_LESS_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
