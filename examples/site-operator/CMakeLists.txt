cmake_minimum_required(VERSION 3.18)
project(site-operator LANGUAGES C)

if(NOT TARGET ksettle::ksettle)
  find_package(ksettle REQUIRED)
endif()

add_executable(site-operator main.c site.c)
target_link_libraries(site-operator PRIVATE ksettle::ksettle)
