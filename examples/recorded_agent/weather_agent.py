"""A small agent that knows nothing of the mock."""

import json
from collections.abc import Callable

import openai

MODEL = "SmolLM2-135M-Instruct"
TOOL = {
    "name": "get_weather",
    "description": "The weather in a city.",
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
    },
}


def answer(question: str, get_weather: Callable[[str], str], stream: bool = False) -> str:
    """Let the model call the tool until it has an answer."""
    messages = [{"role": "user", "content": question}]
    asked = {
        "model": MODEL,
        "messages": messages,
        "tools": [{"type": "function", "function": TOOL}],
    }
    with openai.OpenAI() as client:
        while True:
            if stream:
                with client.chat.completions.stream(**asked) as events:
                    message = events.get_final_completion().choices[0].message
            else:
                message = client.chat.completions.create(**asked).choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                weather = get_weather(json.loads(call.function.arguments)["city"])
                messages.append({"role": "tool", "tool_call_id": call.id, "content": weather})
