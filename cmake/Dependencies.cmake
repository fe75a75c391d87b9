find_package(PkgConfig REQUIRED)

# libuv and jansson appear in the public headers; the rest are private.
pkg_check_modules(KSETTLE_PUBLIC_DEPS REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44 jansson>=2.14)
pkg_check_modules(KSETTLE_PRIVATE_DEPS REQUIRED IMPORTED_TARGET GLOBAL
                  libwebsockets>=4.1 libcurl>=7.81 libssl>=3 libcrypto>=3 yaml-0.1)
