"""The two languages that a user's templates may be in."""

from ..templating.library import Syntax


def syntax(tera: bool) -> Syntax:
    if not tera:
        return Syntax(
            hint=" If the template is Tera, set `template_syntax: tera` (--template-syntax tera)."
        )
    from .tera import install, parse

    return Syntax(parse, install, strict=False)
