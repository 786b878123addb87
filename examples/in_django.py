"""Run with: hypercorn examples.in_django:app

In a real project, only the last line is new. It goes in asgi.py.
"""

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.http import JsonResponse
from django.urls import path

from vidai_asgi import Config, Rule, VidaiMiddleware

settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1", "localhost"])
urlpatterns = [path("", lambda _: JsonResponse({"service": "shop"}))]

config = Config(rules=[Rule(prompt="hello", generator="Hi there")])
app = VidaiMiddleware(get_asgi_application(), prefix="/llm", config=config)
