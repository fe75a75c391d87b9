# Each folder is also a project of its own, which builds against the installed package. Those in
# C++ and Python are built and run only in that way, by tests/package.
add_compile_options(${KSETTLE_STRICT_WARNINGS})
add_subdirectory(count-watcher)
add_subdirectory(embedded-gate)
add_subdirectory(reloader)
add_subdirectory(site-operator)
