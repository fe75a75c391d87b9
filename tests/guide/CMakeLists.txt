# The programs in docs/operators.md, for cluster_examples to run.
add_compile_options(${KSETTLE_STRICT_WARNINGS})
set(page ${PROJECT_SOURCE_DIR}/docs/operators.md)
foreach(name smallest pages)
  add_custom_command(OUTPUT ${name}.c
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/extract.sh ${page} ${name}.c ${name}.c
                     DEPENDS ${page} extract.sh VERBATIM)
  add_executable(guide-${name} ${name}.c)
  target_link_libraries(guide-${name} PRIVATE ksettle::ksettle)
endforeach()
