"""Replies that come from Django's ORM, which must not be used on the event loop.

uvicorn examples.django_orm:application
"""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import django
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.db import close_old_connections, connection, models

from vidai_asgi import GenerationContext, Rule, VidaiMiddleware, in_thread

# In a project of your own, the settings, the model and its table are there already.
folder = tempfile.TemporaryDirectory()
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder.name) / "shop.sqlite3"}
settings.configure(DATABASES={"default": database}, ROOT_URLCONF=__name__)
django.setup()
urlpatterns: list[object] = []


class Order(models.Model):
    status = models.CharField(max_length=20)

    class Meta:
        app_label = "shop"


def make_table() -> None:
    with connection.schema_editor() as editor:
        editor.create_model(Order)
    Order.objects.create(id=7, status="shipped")


def order_status(context: GenerationContext) -> str:
    try:
        order = Order.objects.filter(id=context.match[1]).first()
    finally:
        close_old_connections()  # as Django does after each of its own requests
    return f"It is {order.status}." if order else "There is no such order."


rules = [Rule(prompt=re.compile(r"order (\d{1,9})"), generator=in_thread(order_status))]
application = VidaiMiddleware(get_asgi_application(), config={"rules": rules})

with ThreadPoolExecutor() as pool:  # a server may import this on its event loop
    pool.submit(make_table).result()
