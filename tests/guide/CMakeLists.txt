# The programs in the manual, for cluster_examples and cluster_manual to run.
add_compile_options(${KSETTLE_STRICT_WARNINGS})

# Builds the blocks of `page` that are marked NAME.c, and any further sources, as guide-NAME.
function(add_guide_program name page)
  set(page ${PROJECT_SOURCE_DIR}/${page})
  add_custom_command(OUTPUT ${name}.c
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/extract.sh ${page} ${name}.c ${name}.c
                     DEPENDS ${page} extract.sh VERBATIM)
  add_executable(guide-${name} ${name}.c ${ARGN})
  target_link_libraries(guide-${name} PRIVATE ksettle::ksettle)
endfunction()

add_guide_program(readme README.md)
add_guide_program(smallest docs/operators.md)
add_guide_program(pages docs/operators.md)
add_guide_program(greeter docs/manager.md)
add_guide_program(database docs/testing-operators.md)
add_test(NAME guide_database COMMAND guide-database)
set_tests_properties(guide_database PROPERTIES LABELS unit)
add_guide_program(widgets docs/rules.md judge_widget.c)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/widgets.c
                            PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
