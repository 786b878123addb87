"""OpenAI's vector stores: files that are cut into chunks, and searched."""
