# The programs that bench/run measures with. They are built with the tests so that they cannot rot.
add_compile_options(${KSETTLE_STRICT_WARNINGS})

add_executable(bench-informer informer.c usage.c)
target_link_libraries(bench-informer PRIVATE ksettle::ksettle_static)

add_executable(bench-calls calls.c usage.c)
target_link_libraries(bench-calls PRIVATE ksettle::ksettle_static)

add_executable(bench-measure measure.c usage.c)

add_executable(bench-turns turns.c usage.c)
target_compile_definitions(bench-turns PRIVATE _GNU_SOURCE)
