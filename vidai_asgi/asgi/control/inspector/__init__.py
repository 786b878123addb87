"""The inspector: the page in static/, and the routes that word what it shows.

Those routes are the page's own. They are no part of the control API, and may change with it.
"""

from ..handlers import Routes
from . import calls, editing, overview, rules
from .page import file_for

__all__ = ["ROUTES", "file_for"]

ROUTES: Routes = {
    "/_vidai/inspector/overview": {"GET": overview.show},
    "/_vidai/inspector/choices": {"GET": overview.choices},
    "/_vidai/inspector/models": {"GET": overview.models},
    "/_vidai/inspector/calls": {"GET": calls.rows},
    "/_vidai/inspector/call": {"GET": calls.show},
    "/_vidai/inspector/call/rule": {"POST": editing.add_from_call},
    "/_vidai/inspector/rules": {"GET": rules.rows},
    "/_vidai/inspector/rule": {
        "GET": editing.show,
        "POST": editing.add,
        "PUT": editing.edit,
        "DELETE": editing.delete,
    },
    "/_vidai/inspector/rule/move": {"POST": editing.move},
}
