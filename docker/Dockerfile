# The server. From the project's root: docker build -f docker/Dockerfile -t classd .

# Debian 12, or a later system with apt.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
# Slim images lack the folder in which Java's packages link their manual pages.
RUN mkdir -p /usr/share/man/man1 \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        gcc libc6-dev cmake ninja-build pkg-config dpkg-dev file ca-certificates default-jdk-headless \
        libmicrohttpd-dev libzip-dev libjansson-dev libdeflate-dev zlib1g-dev libzstd-dev \
        libssl-dev libcurl4-openssl-dev libgnutls28-dev libexpat1-dev uthash-dev
COPY . /src
# Both results are stripped, so debugging information would only cost time.
RUN cmake -S /src -B /build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_C_FLAGS_RELWITHDEBINFO=-O2 \
 && cmake --build /build --target portable package \
 && mv /build/classd_*.deb /classd.deb

FROM ${BASE}
# The package knows what the libraries are called on this base.
COPY --from=build /classd.deb /tmp/
RUN groupadd --gid 10001 classd \
 && useradd --uid 10001 --gid classd --no-log-init --home-dir /var/lib/classd --shell /usr/sbin/nologin classd \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /tmp/classd.deb ca-certificates curl tini \
 && apt-get clean \
 && rm -rf /tmp/classd.deb /var/lib/apt/lists/* \
 && mkdir /jars
# For other images to copy: classd with all its libraries, for any Linux.
COPY --from=build /build/portable /opt/classd
COPY docker/healthcheck.sh /usr/local/bin/classd-healthcheck

# Everything that is written goes to the one volume. Commands such as "classd check" work under TMPDIR.
ENV CLASSD_LISTEN=0.0.0.0:8083 CLASSD_DATA=/var/lib/classd/store TMPDIR=/var/lib/classd
VOLUME /var/lib/classd
# By number, or Kubernetes cannot tell that it is not root.
USER 10001:10001
EXPOSE 8083
# The port opens only when everything is imported, or fetched from the bucket.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m CMD ["classd-healthcheck"]
# As process 1, classd would not hear a SIGTERM during its start, and would have to reap the orphans of "docker exec".
ENTRYPOINT ["tini", "--", "classd"]
# With no word on who may read, it stops and asks.
CMD ["serve", "/jars/*"]
