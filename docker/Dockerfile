# From the repository's root: docker build -f docker/Dockerfile -t sluice .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
COPY . /source
RUN /source/scripts/package

FROM ${BASE}
RUN --mount=from=build,source=/source,target=/source /source/docker/set-up-image /source/build/sluice_*.deb
USER 5433:5433
VOLUME /var/lib/sluice
EXPOSE 5433 5480
HEALTHCHECK --interval=10s CMD ["sluice-ready"]
ENTRYPOINT ["sluice"]
CMD ["serve", "--config", "/etc/sluice/sluice.json"]
