cmake_minimum_required(VERSION 3.18)
project(count-watcher LANGUAGES C)

if(NOT TARGET ksettle::ksettle)
  find_package(ksettle REQUIRED)
endif()

add_executable(count-watcher main.c)
target_link_libraries(count-watcher PRIVATE ksettle::ksettle)
