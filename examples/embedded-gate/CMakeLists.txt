cmake_minimum_required(VERSION 3.18)
project(embedded-gate LANGUAGES C)

if(NOT TARGET ksettle::ksettle)
  find_package(ksettle REQUIRED)
endif()

add_executable(embedded-gate main.c)
target_link_libraries(embedded-gate PRIVATE ksettle::ksettle)
