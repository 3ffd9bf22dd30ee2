# An example client: a JRE and "classd run". The application comes from a classd server when the container starts.
# Build the server's image first, then: docker build -f docker/client.Dockerfile -t classd-client .

ARG BASE=debian:12-slim
ARG SERVER=classd

FROM ${SERVER} AS server

FROM ${BASE}
# Slim images lack the folder in which Java's packages link their manual pages.
RUN mkdir -p /usr/share/man/man1 \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends default-jre-headless \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 app \
 && useradd --uid 10001 --gid app --no-log-init --home-dir /var/cache/classd --shell /usr/sbin/nologin app \
 && install -d -o app -g app /var/cache/classd
# This line and the entry point are all that any other image with a JRE needs.
COPY --from=server /opt/classd /opt/classd
# For what only the launcher does, such as --lazy and --record.
COPY --from=server /usr/share/classd/classd-launcher.jar /usr/share/classd/

# Java needs a UTF-8 locale for file names that are not ASCII.
ENV CLASSD_CACHE=/var/cache/classd LANG=C.UTF-8
VOLUME /var/cache/classd
USER 10001:10001
ENTRYPOINT ["/opt/classd/bin/classd", "run"]
