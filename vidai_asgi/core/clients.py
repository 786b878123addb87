"""The environment variables that point each provider's SDK at a mock."""

KEY = "test-key"


def base_urls(url: str) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
        "GOOGLE_VERTEX_BASE_URL": url,
        "AZURE_OPENAI_ENDPOINT": url,
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": url,
        "GROQ_BASE_URL": url,
        "CO_API_URL": url,
        "OLLAMA_HOST": url,
    }


KEY_NAMES = (
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "GOOGLE_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "GROQ_API_KEY",
    "CO_API_KEY",
    "MISTRAL_API_KEY",
)
