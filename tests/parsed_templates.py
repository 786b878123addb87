"""Each built-in template is parsed once in a run, and not again by every app with a `config_dir`."""

import pytest
from jinja2.nodes import Node

from vidai_asgi.providers.templating.library import Library


def copied(value, environment):
    """A syntax tree that an app is free to change. `copy.deepcopy` is slower than parsing."""
    if isinstance(value, list):
        return [copied(item, environment) for item in value]
    if not isinstance(value, Node):
        return value
    node = object.__new__(type(value))
    vars(node).update({name: copied(field, environment) for name, field in vars(value).items()})
    node.environment = environment
    return node


@pytest.fixture(scope="session", autouse=True)
def _parsed_templates():
    parse, trees = Library.parse, {}

    def parse_once(library, source):
        if source.users:
            return parse(library, source)
        if source.text not in trees:
            trees[source.text] = copied(parse(library, source), None)
        return copied(trees[source.text], library.environment)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Library, "parse", parse_once)
        yield
