# The team server and its worker. See docs/how-to/run-in-containers.md.
FROM python:3.13-slim-trixie AS build

ARG EXTRAS=postgres,llm,multilingual,oidc,github,slack,drive,confluence,jira,notion
WORKDIR /source
COPY . .
RUN python -m venv /opt/bywhom \
    && /opt/bywhom/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.13-slim-trixie

# `bywhom sync` needs git. Debian drops a package's version once it has a newer one, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-log-init --create-home bywhom \
    && install --directory --owner 10001 /data /models
COPY --from=build /opt/bywhom /opt/bywhom

ENV PATH=/opt/bywhom/bin:$PATH \
    BYWHOM_STORE=/data/store \
    BYWHOM_HOME=/data/home \
    BYWHOM_MODEL_DIR=/models
USER 10001
WORKDIR /data
VOLUME ["/data", "/models"]
EXPOSE 8484
HEALTHCHECK --start-period=2m --timeout=15s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8484); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["bywhom"]
CMD ["serve", "--host", "0.0.0.0"]
