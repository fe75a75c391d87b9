# Each folder is also a project of its own, which builds against the installed package.
add_compile_options(${KSETTLE_STRICT_WARNINGS})
add_subdirectory(count-watcher)
add_subdirectory(embedded-gate)
add_subdirectory(site-operator)
