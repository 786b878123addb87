"""Short-lived keys for OpenAI's Realtime API, which a service makes and hands to a browser."""

import re
import secrets

from ..core.jsontext import encode
from ..engine.engine import Engine
from ..engine.state.collection import ClientSecret, client_secrets
from ..providers.readers.realtime import NewSecret, checked, new_session
from .visit import View, Visit

_PREFIX = "ek_"
_RANDOM_CHARS = 32
_FORM = re.compile(r"ek_[0-9a-f]{32}(?:[0-9a-f]{2})*")


async def create(visit: Visit) -> View:
    """A browser cannot send X-Vidai-Scope, so a secret ends in its scope. No seed applies to it."""
    asked, scope = checked(visit.incoming.body or {}, NewSecret), visit.call.scope
    usual = visit.context.spec.variables
    session = await visit.given.budget.run(new_session, usual, asked.session or {})
    value = _PREFIX + secrets.token_hex(_RANDOM_CHARS // 2) + scope.encode("latin-1").hex()
    secret = ClientSecret(int(visit.now) + asked.seconds, encode(session))
    await visit.call.engine.store.put(scope, client_secrets(), value, secret, asked.seconds)
    shown = session | {"id": visit.new_id("session"), "expires_at": 0}
    return View({"value": value, "expires_at": secret.expires_at, "session": shown})


def has_our_form(key: str) -> bool:
    """A placeholder such as `ek_test` has not, and is treated as an ordinary key."""
    return _FORM.fullmatch(key) is not None


async def find(engine: Engine, key: str) -> tuple[str, ClientSecret] | None:
    """The scope and secret of a key that `has_our_form`. None if it is unknown or has expired."""
    scope = bytes.fromhex(key[len(_PREFIX) + _RANDOM_CHARS :]).decode("latin-1")
    secret = await engine.store.get(scope, client_secrets(), key)
    return (scope, secret) if secret and engine.clock() / 1000 < secret.expires_at else None
