# For scripts/static, which gives a compiler for musl and a prefix that holds only static libraries.

set(PKG_CONFIG_ARGN --static)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
# musl sizes the stacks of new threads by this header; its own default is 128 KiB.
add_link_options(LINKER:--gc-sections,-z,relro,-z,now,-z,noexecstack,-z,stack-size=1048576)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # As a bitmap, the relocations are a fortieth of the pages to read at each start.
  add_link_options(LINKER:-z,pack-relative-relocs)
endif()
