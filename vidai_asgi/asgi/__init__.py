"""The ASGI side: guard, pipeline, writer and control routes."""
