"""The patterns of a spec's `paths`."""

import re
from functools import cache

_PARAMETER = re.compile(r"\{(\w+)(:path)?\}")


@cache
def path_regex(pattern: str) -> re.Pattern[str]:
    """`{name}` stands for one segment, and `{name:path}` for any number."""
    *pieces, tail = _PARAMETER.split(pattern)
    groups = (
        f"{re.escape(fixed)}(?P<{name}>{'.+' if many else '[^/]+'})"
        for fixed, name, many in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    )
    return re.compile("".join(groups) + re.escape(tail))
