# docker build -t waypost .
# docker build -t waypost:cuda --target cuda .

# Any Debian with Python 3.11 or later and its venv module will do.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 WAYPOST_CACHE_DIR=/opt/waypost/cache
COPY . /src
RUN python3 -m venv /opt/waypost && /opt/waypost/bin/pip install --only-binary :all: /src
# A first geocode unpacks the gazetteer and compiles the parser's loops.
RUN /opt/waypost/bin/waypost geocode --device cpu "10 Downing Street, London SW1A 2AA" > /dev/null \
 && chmod -R a+rX /opt/waypost

FROM build AS build-cuda
RUN /opt/waypost/bin/pip install --only-binary :all: "/src[cuda]"

FROM build AS build-cpu
RUN find /opt/waypost \( -name 'libonnxruntime_providers_cuda*' -o -name 'libonnxruntime_providers_tensorrt*' \) -delete

FROM ${BASE} AS runtime
ENV PATH=/opt/waypost/bin:$PATH HOME=/tmp PYTHONDONTWRITEBYTECODE=1 \
    WAYPOST_HOST=0.0.0.0 WAYPOST_PORT=8000 WAYPOST_CACHE_DIR=/opt/waypost/cache NUMBA_CACHE_DIR=/tmp/numba
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["python3", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['WAYPOST_PORT'])); c.request('GET', '/ready'); exit(c.getresponse().status != 200)"]
# Numba reads compiled code only from a folder that it can write to, and compiles anew for another kind of processor.
ENTRYPOINT ["sh", "-c", "cp -R /opt/waypost/cache/numba /tmp && exec waypost \"$@\"", "waypost"]
CMD ["serve"]

FROM runtime AS cuda
ENV WAYPOST_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=build-cuda /opt/waypost /opt/waypost

FROM runtime AS cpu
ENV WAYPOST_DEVICE=cpu
COPY --from=build-cpu /opt/waypost /opt/waypost
