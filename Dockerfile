# One image for the server and for Spark's Kubernetes executors. See docs/operating/deployment.md.

# Clients on this minor version need no other interpreter to be fetched.
ARG PYTHON_VERSION=3.11

FROM eclipse-temurin:17-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode --no-transfer-progress package -DskipTests -DskipLint -Parchive \
    && mkdir /release \
    && tar --extract --file target/hearth-*.tar.gz --strip-components 1 --directory /release

FROM eclipse-temurin:17-jre AS java

FROM python:${PYTHON_VERSION}-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends "tini=0.19.*" \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 hearth \
    && useradd --no-log-init --uid 10001 --gid 10001 --create-home hearth \
    && install --directory --owner hearth --group hearth /var/lib/hearth
COPY --from=java /opt/java/openjdk /opt/java

# The Python environment changes least often, so it gets a layer before the jars.
COPY bin/python-environment requirements.txt /opt/hearth/setup/
RUN PIP_NO_CACHE_DIR=1 /opt/hearth/setup/python-environment \
    /opt/hearth/python /opt/hearth/setup/requirements.txt
COPY --from=build /release /opt/hearth
# Where Spark expects it.
COPY --from=build /release/bin/container-decommission /opt/decom.sh

ENV JAVA_HOME=/opt/java \
    HOME=/home/hearth \
    HEARTH_HOST=0.0.0.0 \
    HEARTH_DATA_DIR=/var/lib/hearth \
    HEARTH_PYTHON=/opt/hearth/python/bin/python

# Nothing outside these is written, so the root may be read-only. Sessions' Python environments
# lie in the data folder, and on an executor in its home.
VOLUME ["/var/lib/hearth", "/home/hearth", "/tmp"]
USER 10001:10001
WORKDIR /home/hearth
EXPOSE 15002 8080

# tini reaps the children that users' functions leave behind.
ENTRYPOINT ["tini", "--", "/opt/hearth/bin/container-entrypoint"]
