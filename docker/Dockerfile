# From the project's root: docker build -f docker/Dockerfile -t frustum .
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
# The compiler and most libraries are a layer of their own, which a change to the code leaves alone.
COPY Makefile ./
COPY config/packaging/ensure-packages config/packaging/
RUN config/packaging/ensure-packages make dpkg-dev && make build-deps
COPY . .
RUN make deb CFLAGS=-O2 && mv build/frustum_*.deb /frustum.deb

FROM ${BASE}
COPY --from=build /frustum.deb /tmp/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends /tmp/frustum.deb \
    && apt-get clean && rm -rf /tmp/frustum.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-log-init --home-dir /var/lib/frustum \
        --shell /usr/sbin/nologin frustum \
    && install -d -o frustum -g frustum /var/lib/frustum

# By number, so that Kubernetes can check runAsNonRoot.
USER 10001:10001
# On this address the daemon refuses to start without a key: give FRUSTUM_API_KEY.
ENV FRUSTUM_LISTEN=0.0.0.0:8080 FRUSTUM_DATA_DIR=/var/lib/frustum
VOLUME /var/lib/frustum
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["frustumd", "--health-check"]
ENTRYPOINT ["frustumd"]
