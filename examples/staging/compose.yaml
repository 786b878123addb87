# VIDAI_CONTROL_TOKEN=... docker compose -f examples/staging/compose.yaml up
# Other services in this file reach the mock at http://llm:8100.
# Neither this file nor the Dockerfile has been run with a container engine; only the config is tested.
services:
  llm:
    build: {context: ../.., dockerfile: examples/staging/Dockerfile}
    command: [--config, /config/vidai.yaml, --state, "redis://redis:6379", --workers, "2", --reload]
    environment:
      VIDAI_CONTROL_TOKEN: ${VIDAI_CONTROL_TOKEN:?set a token for the control API}
    volumes: [".:/config:ro"]
    ports: ["127.0.0.1:8100:8100"]
    depends_on: [redis]
  redis:
    image: redis:7-alpine
