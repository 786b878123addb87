"""Run with: hypercorn examples.in_fastapi:app"""

from fastapi import FastAPI

from vidai_asgi import Config, Rule, VidaiASGI

app = FastAPI()
app.mount("/llm", VidaiASGI(Config(rules=[Rule(prompt="hello", generator="Hi there")])))


@app.get("/")
def home() -> dict[str, str]:
    return {"service": "shop"}
