set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_POSIX_C_SOURCE=200809L)
add_compile_options(-Wall -Wextra -Wshadow -Wundef -Wvla -Wwrite-strings -Wstrict-prototypes)
if(KSETTLE_WERROR)
  add_compile_options(-Werror)
endif()

# Check's macros cannot meet these, so they apply to everything but the tests.
set(KSETTLE_STRICT_WARNINGS
    -Wpedantic -Wconversion -Wcast-qual -Wformat=2 -Wmissing-prototypes -Wpointer-arith
    -Wimplicit-fallthrough -Wunreachable-code)

if(KSETTLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
