FROM python:3.12-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY elefrac_admin elefrac_admin
COPY ratings ratings
COPY matchmaking matchmaking
COPY templates templates
COPY static static
RUN python -m venv /opt/elefrac && /opt/elefrac/bin/pip install --no-cache-dir .

FROM python:3.12-slim
COPY --from=build /opt/elefrac /opt/elefrac
RUN useradd --uid 10001 --home-dir /data elefrac && install -d -o elefrac -m 700 /data
USER elefrac
ENV PATH=/opt/elefrac/bin:$PATH ELEFRAC_DATA_DIR=/data NUMBA_CACHE_DIR=/data/cache
VOLUME /data
EXPOSE 8000
# An upgrade backs up and migrates before the site answers.
HEALTHCHECK --start-period=5m \
  CMD ["python", "-c", "from urllib.request import *; build_opener(ProxyHandler({})).open('http://127.0.0.1:8000/healthz', timeout=10)"]
CMD ["elefrac-admin", "serve", "--host", "0.0.0.0", "--port", "8000"]
