FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
RUN python -m venv --without-pip /opt/deskhand
# The libraries first, so that a change to Deskhand does not install them again.
COPY requirements.txt ./
RUN pip --python /opt/deskhand/bin/python install -r requirements.txt
COPY pyproject.toml README.md LICENSE manifest.yml ./
COPY bot bot
COPY tools tools
RUN pip --python /opt/deskhand/bin/python install --no-deps .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data deskhand
COPY --from=build /opt/deskhand /opt/deskhand
# /data holds the embedding model and, without REDIS_URL, the embedded Redis.
ENV PATH=/opt/deskhand/bin:$PATH HOST=0.0.0.0 PORT=3000 DATA_DIR=/data HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=10); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["deskhand"]
CMD ["serve"]
