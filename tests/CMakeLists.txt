pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check>=0.15 zlib)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support PUBLIC _GNU_SOURCE
                           TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           TEST_BINARY_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(test_support
                      PUBLIC ksettle_cli PkgConfig::CHECK PkgConfig::KSETTLE_PRIVATE_DEPS)
# Tables of cases leave out the fields that are zero.
target_compile_options(test_support PUBLIC -Wno-missing-field-initializers)
# support/allocations.h fails the library's allocations through these.
target_link_options(test_support INTERFACE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=strndup
                    LINKER:--wrap=emalloc,--wrap=erealloc)
# support/main.c leaves out tests, and repeated notes of an assertion, through these.
target_link_options(test_support INTERFACE LINKER:--wrap=_tcase_add_test,--wrap=_mark_point)

# Each FOLDER/NAME_test.c is the program FOLDER_NAME, and a test with the label FOLDER.
foreach(folder unit local cluster node)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.c)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${folder}_${stem})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} SKIP_RETURN_CODE 77 TIMEOUT 600)
    # The leak check after each test scans all writable data, and GCC's two shared runtimes have
    # 6 MB each. Linked in, they share it. A fixed address spares each fork the relocated pages.
    if(folder STREQUAL "unit" AND KSETTLE_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
      target_link_options(${name} PRIVATE -static-libasan -static-libubsan -no-pie)
    endif()
  endforeach()
endforeach()

add_subdirectory(fuzz)
add_subdirectory(simulator)

# The longest of its folder starts first, so that the rest run beside it.
set_tests_properties(unit_gate_replay PROPERTIES COST 50)

# KSETTLE_SOAK_SECONDS sets how long this one lasts, and it keeps its own time.
set_tests_properties(cluster_soak PROPERTIES TIMEOUT 0)
add_subdirectory(guide)
add_subdirectory(vectors)
add_dependencies(cluster_demo ksettle_command node-simulator)
add_subdirectory(package)
add_test(NAME local_static_sources COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/static/sources)
set_tests_properties(local_static_sources PROPERTIES LABELS local SKIP_RETURN_CODE 77 TIMEOUT 600)

# For bench/gates.
add_executable(node_compare EXCLUDE_FROM_ALL node/compare.c)
target_link_libraries(node_compare PRIVATE test_support)

target_sources(node_simulator PRIVATE simulator/container.c simulator/pod.c simulator/references.c)

# These start many containers, which on two cores would starve the tests beside them, and be starved.
set_tests_properties(node_releases node_demo node_manifests PROPERTIES COST 100 RUN_SERIAL ON)
