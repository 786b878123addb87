"""A small application that knows nothing of the mock."""

import openai

APOLOGY = "Sorry, I cannot answer just now."


def answer(question: str, retries: int = 2) -> str:
    """The model's whole answer, or else an apology: never half an answer, and never an error."""
    text, finish = "", None
    try:
        with openai.OpenAI(timeout=1, max_retries=retries) as client:
            messages = [{"role": "user", "content": question}]
            for chunk in client.chat.completions.create(
                model="gpt-4o", messages=messages, stream=True
            ):
                for choice in chunk.choices:
                    text += choice.delta.content or ""
                    finish = choice.finish_reason
    except (openai.APIError, ValueError):
        return APOLOGY
    return text if text and finish == "stop" else APOLOGY
