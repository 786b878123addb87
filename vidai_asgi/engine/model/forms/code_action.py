"""An agent that calls its tools from Python code."""

from ..cues import pattern
from ..writer import Writer

_CODE_TAG = pattern(r"<(code|execute|python|execute_python)>")
_RUNS_CODE = pattern(r"(?i)\bobservation\b|\bwill (?:be )?(?:run|executed?)\b|\bfinal_answer\b")


def reply(writer: Writer) -> str | None:
    if "def" not in writer.prompt.tokens or not writer.listed_tools:
        return None
    if not _RUNS_CODE.search(text := writer.prompt.instructions):
        return None
    tag = _CODE_TAG.search(text)
    if not tag and "```py" not in text and "code block" not in text:
        return None
    if writer.action is None:
        return writer.answer()
    start, end = (tag[0], f"</{tag[1]}>") if tag else ("```python", "```")
    return f"{writer.thought()}\n{start}\n{writer.action_as_code}\n{end}"
