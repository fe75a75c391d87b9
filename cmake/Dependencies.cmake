find_package(PkgConfig REQUIRED)

# The first two appear in the public headers. An older libcurl blocks when a look-up is cancelled.
set(KSETTLE_PUBLIC_MODULES libuv>=1.44 jansson>=2.14)
set(KSETTLE_PRIVATE_MODULES libwebsockets>=4.1 libcurl>=7.87 libssl>=3 libcrypto>=3 yaml-0.1 zlib)

pkg_check_modules(KSETTLE_PUBLIC_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${KSETTLE_PUBLIC_MODULES})
pkg_check_modules(KSETTLE_PRIVATE_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${KSETTLE_PRIVATE_MODULES})
