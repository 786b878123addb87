"""A resource's spec lists its operations, and each is served as a spec of its own."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from .fields import Spec


def each_operation(spec: Spec) -> Iterator[Spec]:
    """A spec that has its own `methods` or `matcher` only borrows a resource's templates."""
    resource = spec.resource
    if resource is None or spec.methods or spec.matcher:
        yield replace(spec, resource=None)
        return
    for route, operation in resource.operations.items():
        method, _, ending = route.partition(" ")
        is_an_action = spec.action_path and re.search(spec.action_path.text, ending)
        yield replace(
            spec,
            methods=[method],
            paths=[path + ending for path in spec.paths],
            action_path=None if is_an_action else spec.action_path,
            resource=replace(resource, operation=operation),
        )
