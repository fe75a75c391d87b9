# The operator as one static file, alone in its image. KSETTLE is a checkout of ksettle, or its URL:
#
#   docker build --build-context ksettle=KSETTLE --tag site-operator:1 .

FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
COPY --from=ksettle scripts /ksettle/scripts
RUN /ksettle/scripts/static --libraries
COPY --from=ksettle . /ksettle
COPY . /source
RUN /ksettle/scripts/static --project /source

FROM scratch
COPY --from=build /source/build-static/bin/site-operator /source/build-static/NOTICES.txt /
USER 65532:65532
ENTRYPOINT ["/site-operator"]
