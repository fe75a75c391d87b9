# What find_package(ksettle) finds under `scripts/static --project`: the library, built from this
# checkout as part of that project.
include(${CMAKE_CURRENT_LIST_DIR}/../Static.cmake)
if(NOT TARGET ksettle::ksettle)
  get_filename_component(ksettle_root ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
  add_subdirectory(${ksettle_root} ${CMAKE_BINARY_DIR}/ksettle)
endif()
