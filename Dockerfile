# One image for the server and for Spark's Kubernetes executors. See docs/operating/containers.md.

# Clients on this minor version need no other interpreter to be fetched.
ARG PYTHON_VERSION=3.11
# Goes before the base images' names, and ends with a slash.
ARG MIRROR=""

FROM ${MIRROR}eclipse-temurin:17-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode --no-transfer-progress package -DskipTests -DskipLint -Parchive \
    && mkdir /release \
    && tar --extract --file target/hearth-*.tar.gz --strip-components 1 --directory /release

FROM ${MIRROR}eclipse-temurin:25-jre AS java

FROM ${MIRROR}python:${PYTHON_VERSION}-slim AS assembly
COPY bin/python-environment requirements.txt /setup/
# No worker needs Spark's Scala shell, or these packages' own tests.
RUN PIP_NO_CACHE_DIR=1 /setup/python-environment /opt/hearth/python /setup/requirements.txt \
    && rm -r /opt/hearth/python/lib/*/site-packages/pyspark/jars/connect-repl \
        /opt/hearth/python/lib/*/site-packages/pandas/tests \
        /opt/hearth/python/lib/*/site-packages/pyarrow/tests
COPY --from=build /release /opt/hearth
# Executors run PySpark's jars, and most are the same as the server's.
RUN hardlink --content /opt/hearth/lib /opt/hearth/python/lib/*/site-packages/pyspark/jars

FROM ${MIRROR}python:${PYTHON_VERSION}-slim
# LightGBM's wheel needs libgomp.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 tini \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
    && groupadd --gid 10001 hearth \
    && useradd --no-log-init --uid 10001 --gid 10001 --create-home hearth \
    && install --directory --owner hearth --group hearth /var/lib/hearth
COPY --from=java /opt/java/openjdk /opt/java
# One layer, because a hard link cannot span two.
COPY --from=assembly /opt/hearth /opt/hearth
# Where Spark expects it.
COPY --from=build /release/bin/container-decommission /opt/decom.sh

ENV JAVA_HOME=/opt/java \
    HOME=/home/hearth \
    LANG=C.UTF-8 \
    HEARTH_HOST=0.0.0.0 \
    HEARTH_DATA_DIR=/var/lib/hearth \
    HEARTH_PYTHON=/opt/hearth/python/bin/python \
    HEARTH_AOT_CACHE=/opt/hearth/aot

# Made here, since a container may have no volume that outlives it.
RUN /opt/hearth/bin/aot-cache "$HEARTH_AOT_CACHE" /opt/hearth/lib && rm -rf /tmp/*

# Nothing outside these is written, so the root may be read-only. Sessions' Python environments
# lie in the data folder, and on an executor in its home.
VOLUME ["/var/lib/hearth", "/home/hearth", "/tmp"]
USER 10001:10001
WORKDIR /home/hearth
EXPOSE 15002 8080

# tini reaps the children that users' functions leave behind.
ENTRYPOINT ["tini", "--", "/opt/hearth/bin/container-entrypoint"]
