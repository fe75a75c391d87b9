cmake_minimum_required(VERSION 3.18)
project(ksettle VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Kubernetes rollout gate, status watcher and controller library")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(KSETTLE_TOP_LEVEL ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  option(BUILD_TESTING "Build the tests, the node simulator and the examples" ON)
endif()
option(KSETTLE_WERROR "Treat compiler warnings as errors" OFF)
option(KSETTLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

# Inside another project, only what that links is built, and nothing is installed.
if(NOT KSETTLE_TOP_LEVEL)
  add_subdirectory(src EXCLUDE_FROM_ALL)
  return()
endif()

add_subdirectory(src)
include(cmake/Install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
