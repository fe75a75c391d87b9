# ksettle_embed(OUTPUT FILE...)
#
# Writes OUTPUT into the current binary directory at build time, with a row for each file:
#
#     {"name.txt", (const unsigned char[]){0x68, 0x69, 0}, 2},
#
# List OUTPUT among a target's sources, and include it in an array initializer at file scope. The
# NUL is not counted. Bytes are used because ISO C limits a string literal to 4,095 characters.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(ksettle_embed output)
    add_custom_command(OUTPUT ${output}
                       COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${output}" "-DFILES=${ARGN}"
                               -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
                       DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
                       WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                       VERBATIM)
  endfunction()
  return()
endif()

string(REPEAT "[0-9a-f]" 32 one_line)
set(rows "")
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  file(SIZE ${path} size)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(${one_line})" "\\1\n" bytes "${bytes}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
  string(APPEND rows "{\"${name}\", (const unsigned char[]){\n${bytes}0}, ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
