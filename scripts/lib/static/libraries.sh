# shellcheck shell=bash
# Builds the libraries for `machine` into `prefix`, each with only what ksettle uses. A function
# build_PACKAGE runs in the unpacked source.

# The first builds the libraries. The second builds programs, and links getaddrinfo.c into them.
library_compiler=${prefix:?}/bin/musl-cc
compiler=$prefix/bin/cc
# A section for each function lets the linker drop what is never called.
common_flags="-fPIE -ffunction-sections -fdata-sections -fstack-protector-strong -fno-asynchronous-unwind-tables"

# gcc, with musl's headers, start files and libraries in place of glibc's.
write_compilers() {
    local gcc=${machine:?}-linux-gnu-gcc
    mkdir -p "$prefix/bin"
    cat >"$library_compiler" <<END
#!/bin/sh
exec $gcc -nostdinc -isystem "$prefix/include" -isystem "$("$gcc" -print-file-name=include)" \\
    -B "$prefix/lib" -L "$prefix/lib" -static-pie "\$@"
END
    cat >"$compiler" <<END
#!/bin/sh
exec "$library_compiler" "\$@" -Wl,--wrap=getaddrinfo,--wrap=freeaddrinfo -lgetaddrinfo -lcares
END
    chmod +x "$library_compiler" "$compiler"
}

# configure_cross CMAKE_OPTION...: finds nothing but what is in the prefix.
configure_cross() {
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig cmake -G Ninja -Wno-dev \
        -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$machine" \
        -DCMAKE_C_COMPILER="$compiler" -DCMAKE_AR="$(command -v "$machine-linux-gnu-gcc-ar")" \
        -DCMAKE_FIND_ROOT_PATH="$prefix" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS="$common_flags" -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" "$@"
}

install_with_cmake() {
    configure_cross -S . -B out -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@"
    cmake --build out --parallel "$(nproc)" --target install
}

# write_pkg_config MODULE LIBRARY VERSION
write_pkg_config() {
    printf '%s\n' "Name: $2" "Description: $2" "Version: $3" "Libs: -L$prefix/lib -l$2" \
        >"$prefix/lib/pkgconfig/$1.pc"
}

# edit FILE SED_ARGUMENT...
edit() {
    sed -i.before "${@:2}" "$1"
    ! cmp --quiet "$1" "$1.before" || die "an edit of $1 no longer applies"
}

build_musl() {
    local gcc=$machine-linux-gnu-gcc header
    ./configure --prefix="$prefix" --target="$machine-linux-gnu" --disable-shared --disable-wrapper \
        CFLAGS="-fPIE -fstack-protector-strong"
    make --jobs "$(nproc)" install
    # The kernel's headers are the same for every C library.
    for header in linux/types.h asm/types.h asm-generic/types.h; do
        header=$("$gcc" -M -E -include "$header" -x c /dev/null | grep -om1 "/[^ ]*/$header")
        cp --recursive --dereference "${header%/*}" "$prefix/include"
    done
}

# It reads no openssl.cnf: a machine's own is written for another build, and may name modules.
#
# Configure has no option for what the edits drop. AES-GCM for AVX-512 is 700 KB of unrolled code; those
# processors use the one for AVX. And each start sets up every algorithm in the provider's tables, so
# those go that no TLS suite, certificate or unencrypted key uses.
build_openssl() {
    local unused names=(
        'AES_192_\w*' 'AES_[0-9]*_(CCM|CBC_\w*|[OC]FB[18]?|XTS|WRAP\w*)' ChaCha20 NULL
        'SHA2_[0-9]*_[0-9]*' 'KECCAK_\w*' 'KMAC_...' GMAC POLY1305
        '(SS|SSH|X963|KB|KRB5|PKCS12|HMAC_DRBG_)KDF' X942KDF_ASN1 PBKDF2 '(HASH|HMAC)_DRBG' TEST_RAND
        '(RSA|ECDSA)_SHA\w*' 'ED[0-9]*(ph|ctx)' # signatures are made by key and digest apart
    )
    unused="PROV_NAMES_($(IFS='|' && echo "${names[*]}")),"
    # shellcheck disable=SC2016 # a variable of Perl's
    edit crypto/modes/asm/aes-gcm-avx512.pl 's/^open OUT/$avx512vaes = 0; &/'
    edit providers/defltprov.c -zE -e "s/\{ ${unused}[^}]*\},//g" -e "s/ALGC?\(${unused}[^)]*\),//g"
    edit providers/decoders.inc -E '/^DECODER.*(msblob|pvk|"X25519"|"X448"|"ML-KEM)/d'
    edit crypto/init.c '/^    openssl_add_all_ciphers_int();/d' # the same ciphers, for an older API
    edit providers/encoders.inc d
    # shellcheck disable=SC2086 # a list of flags
    ./Configure "linux-$machine" --prefix="$prefix" --libdir=lib --openssldir=/etc/ssl \
        CC="$compiler" AR="$machine-linux-gnu-ar" RANLIB="$machine-linux-gnu-ranlib" \
        -Os $common_flags no-{shared,module,dso,engine,legacy,autoload-config,atexit,async,tests} \
        no-{apps,docs,quic,thread-pool,default-thread-pool,argon2,slh-dsa,http,multiblock} \
        no-{ssl3,tls1,tls1_1,dtls,comp,psk,srp,srtp,nextprotoneg,ssl-trace,ui-console,filenames} \
        no-{integrity-only-ciphers,tls-deprecated-ec} \
        no-{cmp,cms,ct,ocsp,rfc3779,ts,dh,dsa,ec2m,gost,sm2,sm3,sm4,cmac,ocb,scrypt,siphash,siv} \
        no-{aria,bf,blake2,camellia,cast,des,idea,md4,mdc2,rc2,rc4,rmd160,seed,whirlpool}
    make --jobs "$(nproc)" build_generated
    # The key exchange takes twice as long when it is built for size.
    make --jobs "$(nproc)" CFLAGS="-O2 $common_flags" crypto/{ml_kem/libcrypto-lib-ml_kem,ec/libcrypto-lib-curve25519}.o
    make --jobs "$(nproc)" build_libs
    make install_dev
}

build_libuv1() {
    install_with_cmake -DLIBUV_BUILD_SHARED=OFF
    cp "$prefix/lib/pkgconfig/libuv-static.pc" "$prefix/lib/pkgconfig/libuv.pc"
    sed -i 's/-l:libuv.a/-luv/' "$prefix/lib/pkgconfig/libuv.pc"
}

build_jansson() {
    install_with_cmake -DJANSSON_BUILD_DOCS=OFF -DJANSSON_EXAMPLES=OFF -DJANSSON_WITHOUT_TESTS=ON
}

# Its CMake files install no pkg-config file.
build_libyaml() {
    install_with_cmake -DYAML_STATIC_LIB_NAME=yaml
    write_pkg_config yaml-0.1 yaml 0.2
}

build_nghttp2() {
    install_with_cmake -DENABLE_LIB_ONLY=ON -DBUILD_STATIC_LIBS=ON -DENABLE_DOC=OFF
}

# Its own install target insists on a shared library and a program.
build_libisal() {
    local options=()
    [[ $machine != aarch64 ]] || options=(arch=aarch64)
    make --file Makefile.unx --jobs "$(nproc)" lib units=igzip host_cpu="$machine" "${options[@]}" \
        CC="$compiler $common_flags" AR="$machine-linux-gnu-ar"
    install -D bin/isa-l.a "$prefix/lib/libisal.a"
    install -D --target-directory "$prefix/include/isa-l" include/igzip_lib.h
    write_pkg_config libisal isal 2.31
}

build_c-ares() {
    install_with_cmake -DCARES_STATIC=ON -DCARES_{SHARED,BUILD_TOOLS,THREADS}=OFF \
        -DCMAKE_BUILD_TYPE=MinSizeRel
}

# After each read, 8.14 polls the socket again, though the loop is about to. Two edits stop that, as
# 8.15 does. The third copies a header whole: printed a byte at a time, a token was a third of a request.
build_curl() {
    edit lib/cf-socket.c '/^static bool cf_socket_data_pending/,/^}/s/SOCKET_READABLE(ctx->sock, 0)/0/'
    edit lib/cf-h1-proxy.c '/if(!Curl_conn_data_pending(data, cf->sockindex))/,+1d'
    edit lib/http.c '/curlx_dyn_addf(req, "%s.r.n", origp);/c\
        if(!(result = curlx_dyn_add(req, origp))) result = curlx_dyn_add(req, "\\r\\n");'
    install_with_cmake -DHTTP_ONLY=ON -DCURL_USE_OPENSSL=ON -DUSE_NGHTTP2=ON \
        -DBUILD_{CURL_EXE,EXAMPLES,LIBCURL_DOCS,MISC_DOCS}=OFF -DCMAKE_UNITY_BUILD=ON \
        -DCURL_{ZLIB,BROTLI,ZSTD,USE_LIBPSL,USE_LIBSSH2}=OFF -DUSE_LIBIDN2=OFF -DENABLE_UNIX_SOCKETS=OFF \
        -DCURL_CA_{BUNDLE,PATH}=none -DCURL_DISABLE_{DIGEST,KERBEROS,NEGOTIATE}_AUTH=ON \
        -DCURL_DISABLE_{ALTSVC,AWS,BINDLOCAL,COOKIES,DOH,FORM_API,GETOPTIONS,HSTS,MIME,NETRC}=ON \
        -DCURL_DISABLE_{NTLM,OPENSSL_AUTO_LOAD_CONFIG,PROGRESS_METER,SHUFFLE_DNS,SRP,WEBSOCKETS}=ON
}

# After it has refused an unknown Upgrade, 4.3.5 goes on to use the request's headers, which it may
# have freed. The edit makes it hang up there.
build_libwebsockets() {
    edit lib/roles/http/server/server.c '/Unknown upgrade/,/bail_nuke_ah/s/lws_http_transaction_completed(wsi)/1/'
    install_with_cmake -DLWS_WITH_LIBUV=ON -DLWS_IPV6=ON -DLWS_WITH_NO_LOGS=ON -DDISABLE_WERROR=ON \
        -DLWS_WITHOUT_TESTAPPS=ON -DLWS_HAVE_LIBCAP=OFF \
        -DLWS_{UNIX_SOCK,SSL_CLIENT_USE_OS_CA_CERTS,LOG_TAG_LIFECYCLE}=OFF \
        -DLWS_WITH_{SHARED,EVLIB_PLUGINS,HTTP2,SYS_STATE,SYS_SMD,TLS_SESSIONS,CONMON,NETLINK}=OFF \
        -DLWS_WITH_{LEJP,LEJP_CONF,DIR,LWSAC,UDP,EXPORT_LWSTARGETS}=OFF
}

# Builds each library whose pin or recipe has changed, and those after it, which may use it.
build_libraries() {
    local package key=$common_flags work=$prefix/work compiler=$library_compiler
    mkdir -p "$prefix/built" "$prefix/notices"
    for package in $(pinned_packages); do
        fetch_package "$package"
        key=$({ echo "$key" && echo "${fetched[$package]:?}" && declare -f "build_$package"; } | sha256sum)
        [[ ! -e $prefix/built/$package || $(<"$prefix/built/$package") != "$key" ]] || continue
        step "Building $package for $machine"
        rm -rf "$work" "$prefix/built/$package"
        mkdir "$work"
        # In the background, as a tested command would run without errexit.
        (
            cd "$work" || exit
            unpack "$package"
            "build_$package"
            find . -maxdepth 1 -type f -iregex '\./\(copying\|copyright\|licen[cs]e\)\(\.txt\|\.md\|-extra\)?' |
                sort | xargs cat >"$prefix/notices/$package"
        ) &>"$work.log" &
        wait $! || { tail -n 30 "$work.log" >&2 && die "cannot build $package; see $work.log"; }
        echo "$key" >"$prefix/built/$package"
    done
    rm -rf "$work"
}

build_getaddrinfo() {
    local source=${root:?}/scripts/lib/static/getaddrinfo.c library=$prefix/lib/libgetaddrinfo.a
    # shellcheck disable=SC2086 # a list of flags
    "$library_compiler" -std=c11 -D_GNU_SOURCE -DCARES_NO_DEPRECATED -Wall -Wextra -O2 $common_flags \
        -c -o "$prefix/lib/getaddrinfo.o" "$source"
    "$machine-linux-gnu-ar" rcsD "$library" "$prefix/lib/getaddrinfo.o"
}

build_toolchain() {
    write_compilers
    build_libraries
    build_getaddrinfo
}

print_notices() {
    local package
    echo "This program is linked with these libraries."
    for package in $(pinned_packages); do
        [[ -s $prefix/notices/$package ]] || die "the source of $package has no licence file"
        printf '\n======== %s\n\n' "$(cut -d' ' -f1,3 <<<"${fetched[$package]}")"
        cat "$prefix/notices/$package"
    done
}
