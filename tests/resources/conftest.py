import json

import anthropic
import httpx2
import openai
import pytest
from google import genai
from google.oauth2.credentials import Credentials

from vidai_asgi import VidaiASGI
from vidai_asgi.testing import Transport

URL = "http://localhost"
START = 1_800_000_000


class Mock:
    """An app with each official SDK, in process. Its clock stands still until it is moved."""

    def __init__(self, app=None, base="", headers=None, **config):
        self.now = START
        self.app = app or VidaiASGI({"clock": lambda: self.now * 1000, **config})
        self.url, self.headers = URL + base, headers or {}
        self.http = self.new_http(base_url=self.url, headers=headers)

    def new_http(self, **options):
        return httpx2.Client(transport=Transport(self.app), **options)

    def options(self):
        usual = {"api_key": "k", "max_retries": 0, "default_headers": self.headers}
        return usual | {"http_client": self.new_http()}

    @property
    def records(self):
        return self.app.mock.records

    @property
    def openai(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", **self.options())

    @property
    def azure(self):
        return openai.AzureOpenAI(
            azure_endpoint=self.url, api_version="2025-04-01", **self.options()
        )

    @property
    def anthropic(self):
        return anthropic.Anthropic(base_url=self.url, **self.options())

    def google(self, **options):
        http = {"base_url": self.url, "httpx_client": self.new_http(), "headers": self.headers}
        self.last_google = genai.Client(http_options=http, **options)  # it closes when it is freed
        return self.last_google

    @property
    def gemini(self):
        return vars(self).get("_gemini") or vars(self).setdefault(
            "_gemini", self.google(api_key="k")
        )

    @property
    def vertex(self):
        return self.google(vertexai=True, project="p", location="l", credentials=Credentials("t"))

    def upload(self, content, name="notes.txt", purpose="assistants", **options):
        data = content if isinstance(content, bytes) else content.encode()
        return self.openai.files.create(file=(name, data), purpose=purpose, **options)

    def submit(self, lines, endpoint="/v1/chat/completions", sdk=None, **options):
        """An OpenAI batch. `lines` are prompts, or else the file's bytes."""
        data = lines if isinstance(lines, bytes) else jsonl(map(line, range(len(lines)), lines))
        sdk = sdk or self.openai
        file = sdk.files.create(file=("in.jsonl", data), purpose="batch")
        asked = {"input_file_id": file.id, "endpoint": endpoint, "completion_window": "24h"}
        return sdk.batches.create(**asked, **options)

    def results(self, file_id):
        """By `custom_id`."""
        lines = map(json.loads, self.openai.files.content(file_id).text.splitlines())
        return {one["custom_id"]: one for one in lines}


def line(number, prompt="hi", url="/v1/chat/completions", **fields):
    body = {"model": "gpt-4o", "messages": [{"role": "user", "content": prompt}], **fields}
    return {"custom_id": str(number), "method": "POST", "url": url, "body": body}


def jsonl(values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


@pytest.fixture
def anywhere(state):
    """`anywhere(**settings)`: a Mock in memory, and then on Redis."""
    return lambda **config: Mock(state=state, **config)
