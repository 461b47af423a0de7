# Any Debian-like image with Python 3.11 or newer and util-linux will do. NVIDIA's library needs glibc.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/corewatch \
    && /opt/corewatch/bin/pip install --no-cache-dir -c constraints.txt . \
    && /opt/corewatch/bin/pip uninstall --yes pip setuptools

FROM ${BASE}
LABEL org.opencontainers.image.title="corewatch" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/corewatch /opt/corewatch
COPY deploy/image/corewatch-sampling /opt/corewatch/bin/
ENV PATH=/opt/corewatch/bin:$PATH
USER 65534:65534
EXPOSE 12673
ENTRYPOINT ["corewatch"]
