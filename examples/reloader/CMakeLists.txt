cmake_minimum_required(VERSION 3.18)
project(reloader LANGUAGES C)

if(NOT TARGET ksettle::ksettle)
  find_package(ksettle REQUIRED)
endif()

add_library(reloader_controller OBJECT reloader.c)
target_link_libraries(reloader_controller PUBLIC ksettle::ksettle)

add_executable(reloader main.c)
target_link_libraries(reloader PRIVATE reloader_controller)

enable_testing()
add_executable(reloader_test reloader_test.c)
target_link_libraries(reloader_test PRIVATE reloader_controller)
add_test(NAME reloader_reconcile COMMAND reloader_test)
set_tests_properties(reloader_reconcile PROPERTIES LABELS unit)
