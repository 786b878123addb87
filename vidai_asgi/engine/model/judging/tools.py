"""Which tools to call next."""

from collections import Counter
from collections.abc import Sequence

from ....core.budget import spend
from ....core.request import ModelRequest, Tool
from ....core.tool_names import is_hand_off, looks_final, name_words
from ..cues import pattern
from ..reading.listings import AGENTS, listed_under
from ..reading.prompt import Prompt
from ..turn import naming_stems
from .fit import stems
from .judge import Judge

_READ_CHARS = 2000
_SEARCHED_CHARS = 100_000
_STEPS_PER_TOOL = 10
_REPEATS = 3
_ROUNDS = 12

_FINAL_NAME = pattern(
    r"(?i)final_?(result|answer|response|output)|structured_?output|^(json|finish|submit)$"
)
_FINAL_TEXT = pattern(r"(?i)\bfinal (response|answer|result|output)\b")
_DEALERS = {"triage", "router", "supervisor", "orchestrator", "coordinator", "dispatcher"}
_SOCIAL = {"hello", "greet", "greeting", "goodbye", "farewell"}


def choose_tools(request: ModelRequest, prompt: Prompt, judge: Judge) -> list[Tool]:
    """Work first, then hand over the result. No tool is called more than a few times a turn."""
    if not request.tools or request.tool_choice == "none":
        return []
    spend("its tools", len(request.tools))
    turn, forced = prompt.turn, request.tool_choice == "required"
    if not forced and turn.prefill.rstrip().endswith(("{", "[", '"', ":")):
        return []  # the reply has been begun as text
    allowed = None if request.allowed_tools is None else set(request.allowed_tools)
    used = Counter(call.name for call in turn.calls)
    tools = [t for t in request.tools if allowed is None or t.name in allowed]
    tools = [t for t in tools if used[t.name] < _REPEATS]
    if not forced and not turn.results and prompt.small_talk:
        tools = [tool for tool in tools if _is_social(tool, judge)]
    own = [t for t in tools if not _is_needless_hand_off(t, prompt, judge)]
    tools = own if own or not forced else tools
    finals = list(filter(says_final, tools))
    if forced and not finals:
        finals = [tool for tool in tools if looks_final(tool.name)]
    final_names = {tool.name for tool in finals}
    fresh = [tool for tool in tools if tool.name not in final_names and not used[tool.name]]
    # A hand-off to another agent is not yet work on the request.
    worked = not all(map(is_hand_off, used)) or turn.rounds >= _ROUNDS
    if fresh and not worked and not prompt.results:
        return _best_fits(fresh, prompt, judge, request.parallel_tool_calls)
    if finals and (forced or final_names.isdisjoint(used)):
        return _best_fits(finals, prompt, judge, parallel=False)
    if not forced or len(prompt.results) - len(turn.calls) >= _ROUNDS:
        return []
    # Typed agents put their result tool last.
    return (fresh or sorted(tools, key=lambda tool: -used[tool.name]))[-1:]


def says_final(tool: Tool) -> bool:
    name, description = tool.name[:_READ_CHARS], tool.description[:_SEARCHED_CHARS]
    spend("its tools", _STEPS_PER_TOOL + len(description) // 50)
    return bool(_FINAL_NAME.search(name) or _FINAL_TEXT.search(description))


def _is_social(tool: Tool, judge: Judge) -> bool:
    """Whether it is made for this very greeting or farewell, as `say_hello` is."""
    return not _SOCIAL.isdisjoint(name_words(tool.name)) and judge.fit.of(naming_stems(tool)) > 0


def _is_needless_hand_off(tool: Tool, prompt: Prompt, judge: Judge) -> bool:
    """One is enough for a turn, and one back to the agent that deals work out is never needed.

    An agent that was handed the conversation keeps it until another fits.
    """
    if not is_hand_off(tool.name):
        return False
    if prompt.turn.handed_over or not _DEALERS.isdisjoint(name_words(tool.name)):
        return True
    return prompt.turn.was_handed_over and not _fit(tool, prompt, judge)


def _best_fits(tools: Sequence[Tool], prompt: Prompt, judge: Judge, parallel: bool) -> list[Tool]:
    """The tool that shares most with the prompt, and any other that the prompt names in full."""
    if len(tools) == 1:
        return list(tools)
    best, *others = sorted(
        tools,
        key=lambda tool: (
            -_fit(tool, prompt, judge),
            is_hand_off(tool.name) and _agents(tool) != [],
        ),
    )
    chosen, covered = [best], naming_stems(best)
    for tool in others if parallel and not is_hand_off(best.name) else ():
        named = naming_stems(tool)
        if named <= judge.fit.stems and not named <= covered and not is_hand_off(tool.name):
            chosen.append(tool)
            covered |= named
    return chosen


def _fit(tool: Tool, prompt: Prompt, judge: Judge) -> float:
    description = tool.description[:_READ_CHARS]
    if is_hand_off(tool.name):
        if agents := _agents(tool):
            return max(judge.scores(agents, description).values())
        agent = tool.name[:_READ_CHARS].partition("_to_")[2].removesuffix("_agent")
        return judge.scores([agent])[agent] + judge.fit.of(set(), description)
    fields = " ".join(_properties(tool)).replace("_", " ")[:_READ_CHARS]
    return (
        10 * (len(tool.name) > 3 and tool.name in prompt.task)
        + judge.fit.of(naming_stems(tool), description)
        + len(judge.fit.stems & stems(fields)) / 2
    )


def _agents(tool: Tool) -> list[str]:
    """Those that one hand-off can reach, if an argument says which."""
    for member in _properties(tool).values():
        if isinstance(member, dict) and isinstance(names := member.get("enum"), list):
            return [name[:100] for name in names[:100] if isinstance(name, str)]
    return [agent.name for agent in listed_under(AGENTS, tool.description[:_READ_CHARS])]


def _properties(tool: Tool) -> dict[str, object]:
    properties = (tool.parameters or {}).get("properties")
    return properties if isinstance(properties, dict) else {}
