find_package(PkgConfig REQUIRED)

# The first two appear in the public headers. An older libcurl blocks when a look-up is cancelled.
set(KSETTLE_PUBLIC_MODULES libuv>=1.44 jansson>=2.14)
set(KSETTLE_PRIVATE_MODULES libwebsockets>=4.1 libcurl>=7.87 libssl>=3 libcrypto>=3 yaml-0.1
                            libisal>=2.30)

pkg_check_modules(KSETTLE_PUBLIC_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${KSETTLE_PUBLIC_MODULES})
pkg_check_modules(KSETTLE_PRIVATE_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${KSETTLE_PRIVATE_MODULES})

# Both clients are handed one SSL_CTX, which a libwebsockets on another TLS library cannot take.
find_file(KSETTLE_LWS_CONFIG lws_config.h HINTS ${KSETTLE_PRIVATE_DEPS_INCLUDE_DIRS})
if(KSETTLE_LWS_CONFIG)
  file(STRINGS ${KSETTLE_LWS_CONFIG} other_tls REGEX "^#define LWS_WITH_(GNUTLS|MBEDTLS)$")
  if(other_tls)
    message(FATAL_ERROR "libwebsockets must be built on OpenSSL: ${KSETTLE_LWS_CONFIG} has ${other_tls}")
  endif()
endif()
