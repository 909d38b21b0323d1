ARG BASE=python:3.15-slim
FROM ${BASE}

ENV PIP_NO_CACHE_DIR=1 PATH=/opt/hopfit/bin:$PATH
COPY requirements.txt /src/
RUN python3 -m venv /opt/hopfit && pip install --require-hashes -r /src/requirements.txt
COPY . /src/
RUN pip install --no-deps /src \
    && useradd --no-create-home --uid 10001 hopfit \
    && install -d -o hopfit -m 700 /data

USER hopfit
# The volume holds SQLite's file or, with Redis, only the secret that keys digests.
ENV HOPFIT_HOST=0.0.0.0 HOPFIT_DATA_DIR=/data XDG_STATE_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hopfit"]
CMD ["serve"]
