add_executable(node-simulator main.c pod.c container.c references.c)
target_compile_definitions(node-simulator PRIVATE _GNU_SOURCE)
target_compile_options(node-simulator PRIVATE ${KSETTLE_STRICT_WARNINGS})
target_link_libraries(node-simulator PRIVATE ksettle_static)
