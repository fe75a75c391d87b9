# The embedded gate as a project that takes ksettle from git, or from an installed package.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

if(KSETTLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ksettle GIT_REPOSITORY ${KSETTLE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ksettle)
else()
  find_package(ksettle 1.0 REQUIRED)
endif()

foreach(library ksettle ksettle_static)
  add_executable(with_${library} ${EXAMPLES}/embedded-gate/main.c)
  target_link_libraries(with_${library} PRIVATE ksettle::${library})
  set_target_properties(with_${library} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
endforeach()
