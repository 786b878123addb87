# Built from the root of the repository; see compose.yaml.
FROM python:3.13-slim
COPY pyproject.toml README.md /src/
COPY vidai_asgi /src/vidai_asgi
COPY provider_specs /src/provider_specs
RUN pip install --no-cache-dir '/src[redis]' && rm -r /src
USER nobody
EXPOSE 8100
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8100/health')"]
ENTRYPOINT ["vidai-asgi", "--host", "0.0.0.0"]
