add_compile_options(${KSETTLE_STRICT_WARNINGS})
# With no optimization at all, the sanitizers check each value as often as it is named.
if(KSETTLE_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_compile_options($<$<CONFIG:Debug>:-Og>)
endif()

# Every folder but the command's two is part of the library.
file(GLOB_RECURSE library_sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(FILTER library_sources EXCLUDE REGEX "^(cli|sidecar)/")

file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.yaml)
ksettle_embed(shipped_rules.inc ${rule_files})

add_library(ksettle_objects OBJECT ${library_sources} shipped_rules.inc)
target_include_directories(ksettle_objects
                           PRIVATE ${PROJECT_SOURCE_DIR}/include . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ksettle_objects
                      PRIVATE PkgConfig::KSETTLE_PUBLIC_DEPS PkgConfig::KSETTLE_PRIVATE_DEPS)

add_library(ksettle SHARED $<TARGET_OBJECTS:ksettle_objects>)
add_library(ksettle_static STATIC $<TARGET_OBJECTS:ksettle_objects>)
add_library(ksettle::ksettle_static ALIAS ksettle_static)
if(KSETTLE_STATIC)
  add_library(ksettle::ksettle ALIAS ksettle_static)
else()
  add_library(ksettle::ksettle ALIAS ksettle)
endif()
foreach(library ksettle ksettle_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ksettle)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # uv.h needs this under a strict -std=c11; under gnu11 it is the default.
  target_compile_definitions(${library} INTERFACE _DEFAULT_SOURCE)
  target_link_libraries(${library} PUBLIC PkgConfig::KSETTLE_PUBLIC_DEPS
                                   PRIVATE PkgConfig::KSETTLE_PRIVATE_DEPS)
endforeach()
set_target_properties(ksettle PROPERTIES VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR})

# All of the command but main(), so that tests and fuzzers can link it.
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c sidecar/*.c)
list(REMOVE_ITEM command_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)
file(GLOB page_files CONFIGURE_DEPENDS sidecar/page/*)
ksettle_embed(sidecar_page.inc ${page_files})
add_library(ksettle_cli STATIC ${command_sources} sidecar_page.inc)
target_include_directories(ksettle_cli PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ksettle_cli PRIVATE _XOPEN_SOURCE=700) # wcwidth()
target_link_libraries(ksettle_cli PUBLIC ksettle_static PRIVATE PkgConfig::KSETTLE_PRIVATE_DEPS)

add_executable(ksettle_command cli/main.c)
target_link_libraries(ksettle_command PRIVATE ksettle_cli)
set_target_properties(ksettle_command PROPERTIES OUTPUT_NAME ksettle)
add_custom_command(TARGET ksettle_command POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink ksettle
                           $<TARGET_FILE_DIR:ksettle_command>/kubectl-settle)
