# From the repository's root: docker build -f docker/Dockerfile .
FROM python:3.13-slim AS build
RUN python -m venv /opt/tenpercent
ENV PATH=/opt/tenpercent/bin:$PATH
WORKDIR /source
COPY requirements/production.txt requirements/
RUN pip install --no-cache-dir --no-deps -r requirements/production.txt
COPY pyproject.toml README.md LICENSE ./
COPY baselines baselines
COPY platform platform
COPY scoring scoring
RUN pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home tenpercent && install -d -o tenpercent -m 700 /data
COPY --from=build /opt/tenpercent /opt/tenpercent
ENV PATH=/opt/tenpercent/bin:$PATH TENPERCENT_HOME=/data NUMBA_CACHE_DIR=/data/compiled PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["tenpercent", "serve", "--host", "0.0.0.0"]
