add_executable(unit_vectors vectors.c)
target_include_directories(unit_vectors PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(unit_vectors PRIVATE ksettle_static)
add_test(NAME unit_vectors COMMAND unit_vectors)
set_tests_properties(unit_vectors PROPERTIES LABELS unit TIMEOUT 600)

add_test(NAME local_neon COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-neon)
set_tests_properties(local_neon PROPERTIES LABELS local SKIP_RETURN_CODE 77 TIMEOUT 600)
