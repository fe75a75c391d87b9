# The default target holds the static ksettle and the CA roots.
# `--target shell` adds BusyBox, which `ksettle watch --exec` needs for its sh.

FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends busybox-static ca-certificates
COPY scripts /source/scripts
RUN /source/scripts/setup static
COPY . /source
WORKDIR /source
RUN scripts/static \
    && install -D build-static/ksettle /image/usr/bin/ksettle \
    && install -D -m 644 build-static/NOTICES.txt /image/usr/share/doc/ksettle/NOTICES.txt \
    && cp --parents /etc/ssl/certs/ca-certificates.crt /usr/share/doc/ca-certificates/copyright /image \
    && echo 'ksettle:x:65532:65532::/nonexistent:' >/image/etc/passwd \
    && echo 'ksettle:x:65532:' >/image/etc/group \
    && install -D /bin/busybox /shell/bin/busybox \
    && cp --parents /usr/share/doc/busybox-static/copyright /shell \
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
