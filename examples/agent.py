"""A typed agent that finishes against the default model, with no rules.

Run with: python examples/agent.py
"""

from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from vidai_asgi import MockServer


class Forecast(BaseModel):
    city: str
    celsius: float


def get_weather(city: str) -> dict[str, str | float]:
    """The weather in a city."""
    return {"city": city, "celsius": 21.5}


with MockServer(port=0) as server:
    provider = AnthropicProvider(base_url=server.url, api_key="test-key")
    model = AnthropicModel("claude-sonnet-4-5", provider=provider)
    agent = Agent(model, tools=[get_weather], output_type=Forecast)
    print(agent.run_sync("What is the weather in Lisbon?").output)
