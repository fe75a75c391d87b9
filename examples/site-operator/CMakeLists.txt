cmake_minimum_required(VERSION 3.18)
project(site-operator LANGUAGES C)

if(NOT TARGET ksettle::ksettle)
  find_package(ksettle REQUIRED)
endif()

add_library(site_controller OBJECT site.c)
target_link_libraries(site_controller PUBLIC ksettle::ksettle)

add_executable(site-operator main.c)
target_link_libraries(site-operator PRIVATE site_controller)

option(BUILD_TESTING "Build the tests" ON)
if(NOT BUILD_TESTING)
  return()
endif()

enable_testing()
add_executable(site_test site_test.c)
target_link_libraries(site_test PRIVATE site_controller)
add_test(NAME site_reconcile COMMAND site_test)
set_tests_properties(site_reconcile PROPERTIES LABELS unit)

# The installed package brings a throwaway control plane. Its first start downloads Kubernetes.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  find_program(KSETTLE_CLUSTER ksettle-cluster REQUIRED)
  add_test(NAME site_cluster
           COMMAND ${KSETTLE_CLUSTER} run -- ${PROJECT_SOURCE_DIR}/cluster_test.sh
                   $<TARGET_FILE:site-operator>)
  set_tests_properties(site_cluster PROPERTIES LABELS cluster)
endif()
