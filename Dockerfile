# The default target holds ksettle, the libraries that it loads, and the CA roots.
# `--target shell` adds BusyBox, which `ksettle watch --exec` needs for its sh.

FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends \
    busybox ca-certificates cmake gcc libc6-dev libcurl4-openssl-dev libjansson-dev libssl-dev \
    libuv1-dev libwebsockets-dev libwebsockets-evlib-uv libyaml-dev ninja-build pkg-config zlib1g-dev
COPY . /source
ENV CFLAGS="-fstack-protector-strong -D_FORTIFY_SOURCE=2" LDFLAGS=-Wl,-z,relro,-z,now
RUN cmake -S /source -B /build -G Ninja -DBUILD_TESTING=OFF \
    && cmake --build /build --target ksettle_command \
    && install --strip /build/bin/ksettle /usr/bin/ksettle \
    && /source/scripts/lib/gather /image /usr/bin/ksettle /usr/lib/*/libwebsockets-evlib_uv.so \
       /etc/ssl/certs/ca-certificates.crt \
    && echo 'ksettle:x:65532:65532::/nonexistent:' >/image/etc/passwd \
    && echo 'ksettle:x:65532:' >/image/etc/group \
    && /source/scripts/lib/gather /shell /bin/busybox \
    && busybox --list | grep -vx busybox | xargs -I NAME ln -s busybox /shell/bin/NAME

FROM scratch AS minimal
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin:/bin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
ENTRYPOINT ["/usr/bin/ksettle"]
CMD ["--help"]

FROM minimal AS shell
COPY --from=build /shell /

FROM minimal
