"""Each test plays the framework's part, in words of its own."""

import json
import re

import pytest

from .asking import ask, calls, filled, tool

each = pytest.mark.parametrize
TASK = "What is the weather in Oslo?"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
AS_JSON = [
    {"name": "add", "description": "Adds numbers", "parameters": {"type": "object"}},
    {"name": "sky", "description": "Gives the weather", "parameters": CITY},
]
LISTINGS = [
    "You have these tools:\n\nadd(a: int, b: int) - Adds numbers\nsky(city: str) - Gives the weather",
    "Tools:\n- add: Adds numbers, args: {'a': {'type': 'integer'}}\n- sky: Gives the weather, args: {'city': {'type': 'string'}}",
    f"Tool Name: add\nTool Description: Adds numbers\n\nTool Name: sky\nTool Arguments: {json.dumps(CITY)}\nTool Description: Gives the weather",
    f"<tools>\n{json.dumps(AS_JSON)}\n</tools>",
]
LINES = """Work in this format:

Question: what you were asked
Thought: what to do next
Action: the tool's name
Action Input: its arguments, as JSON
Observation: what it gave
Thought: I know enough
Final Answer: the answer"""


@each("tools", LISTINGS, ids=range(4))
def test_an_action_in_lines(tools):
    reply = ask(("system", f"{tools}\n\n{LINES}"), TASK)
    assert re.fullmatch(r'Thought: .+\nAction: sky\nAction Input: \{"city":"Oslo"\}', reply)


ACTION = 'Thought: Look.\nAction: sky\nAction Input: {"city": "Oslo"}'
SYSTEM = ("system", f"{LISTINGS[0]}\n\n{LINES}")


@each(
    "messages",
    [
        [SYSTEM, TASK, ("assistant", ACTION), "Observation: Sleet"],
        [SYSTEM, TASK, ("assistant", ACTION), "Sleet"],
        [SYSTEM, TASK, ("assistant", f"{ACTION}\nObservation: Sleet")],
        [f"{SYSTEM[1]}\n\nQuestion: {TASK}\n{ACTION}\nObservation: Sleet\nThought:"],
    ],
    ids=["labelled", "bare", "in the model's message", "in one message"],
)
def test_an_observation_leads_to_the_answer(messages):
    assert re.fullmatch(r".+\nFinal Answer: .*Sleet\.", ask(*messages))


def test_a_number_is_taken_out_of_its_wrapper():
    result = 'Observation: {"name": "multiply", "result": 408}'
    reply = ask("What is 12 times 34?", ("assistant", "Action: multiply"), result)
    assert reply == "Here is what I found: 408."


def test_code_that_the_user_says_they_will_run():
    order = "Write Python in ```python blocks. I will run it. Functions:\n\ndef sky(city: str):\n    ..."
    assert ask(("system", order), TASK).endswith("```python\nprint(sky(city='Oslo'))\n```")


def test_a_new_question_gets_a_new_action():
    first = [
        TASK,
        ("assistant", ACTION),
        "Observation: Sleet",
        ("assistant", "Final Answer: Sleet"),
    ]
    assert '{"city":"Rome"}' in ask(SYSTEM, *first, "And the weather in Rome?")


@each(
    ("example", "action"),
    [
        ("Action: tool[input]", "Action: sky[Oslo]"),
        ("Action: tool: input\nPAUSE", "Action: sky: Oslo\nPAUSE"),
        ("Action: tool(argument=value)", "Action: sky(city='Oslo')"),
        ("Action: its name\nAction Input: its input", "Action: sky\nAction Input: Oslo"),
    ],
)
def test_an_action_is_written_as_the_example_is(example, action):
    system = f"{LISTINGS[0]}\n\nFor example:\nThought: why\n{example}\nObservation: result"
    assert ask(("system", system), TASK).partition("\n")[2] == action


@each(
    ("order", "action", "ending"),
    [
        (
            'To use one, reply with {"tool": "<name>", "arguments": {...}}. When done, reply with {"final_answer": "..."}',
            r'\{"tool":"sky","arguments":\{"city":"Oslo"\}\}',
            r'\{"final_answer":"Sleet"\}',
        ),
        (
            'Give one action, or "Final Answer":\n```json\n{"action": $NAME, "action_input": $INPUT}\n```',
            r'```json\n\{"action":"sky","action_input":\{"city":"Oslo"\}\}\n```',
            r'```json\n\{"action":"Final Answer","action_input":".*Sleet\."\}\n```',
        ),
        (
            'Call one like this:\n<tool_call>\n{"name": <name>, "arguments": <object>}\n</tool_call>',
            r'<tool_call>\n\{"name":"sky","arguments":\{"city":"Oslo"\}\}\n</tool_call>',
            r"Here is what I found: Sleet\.",
        ),
        (
            'Reply with {"tool": "<name>", "args": {...}}, and at last with {"tool": "finish", "args": {"answer": "..."}}',
            r'\{"tool":"sky","args":\{"city":"Oslo"\}\}',
            r'\{"tool":"finish","args":\{"answer":"Sleet"\}\}',
        ),
    ],
    ids=["two shapes", "one shape", "in tags", "a final call"],
)
def test_an_action_as_json(order, action, ending):
    system = ("system", f"{LISTINGS[0]}\n\n{order}")
    assert re.fullmatch(action, first := ask(system, TASK))
    assert re.fullmatch(ending, ask(system, TASK, ("assistant", first), "Sleet"))


@each(("start", "end"), [("<code>", "</code>"), ("```python", "```")])
def test_an_action_as_code(start, end, capsys):
    functions = 'def sky(city: str) -> str:\n    """The weather."""\n\ndef final_answer(answer: str):\n    """Ends it."""'
    history = [
        (
            "system",
            f"Write code between {start} and {end}; it will be run. Functions:\n\n{functions}",
        ),
        TASK,
    ]
    answers = []
    for _ in range(2):
        reply = ask(*history)
        exec(
            reply.partition(start)[2].removesuffix(end),
            {
                "sky": "Sleet in {city}".format,
                "final_answer": lambda answer: answers.append(answer),
            },
        )
        history += [("assistant", reply), f"Observation:\n{capsys.readouterr().out}"]
    assert answers == ["Sleet in Oslo"]


def test_an_action_in_fields_with_its_history_in_the_message():
    fields = "[[ ## tool_name ## ]]\n{tool_name}\n\n[[ ## tool_args ## ]]\n{dict}"
    system = (
        "system",
        f"Use this structure.\n\n{fields}\n\n[[ ## end ## ]]\n{LISTINGS[0]}\nfinish() - Ends the task",
    )
    task = f"[[ ## question ## ]]\n{TASK}"
    assert '\nsky\n\n[[ ## tool_args ## ]]\n{"city":"Oslo"}' in ask(system, task)
    assert "\nfinish\n" in ask(system, f"{task}\n\n[[ ## observation_0 ## ]]\nSleet")


@each(
    ("order", "word"),
    [
        ("Give feedback. Respond with 'APPROVE' once it has been addressed.", "APPROVE"),
        ("When the task is complete, say TERMINATE.", "TERMINATE"),
        ('If you are satisfied, reply with exactly "Looks good".', "Looks good"),
        ("End your message with DONE when there is nothing left to fix.", "DONE"),
    ],
)
def test_a_stop_word_comes_after_a_round(order, word):
    first = ask(("system", order), "Write a poem.")
    assert word not in first
    assert ask(("system", order), "Write a poem.", ("assistant", first), "A new poem.") == word


def test_a_reviewer_with_no_history_approves():
    assert (
        ask("Reply APPROVED if the draft is good, and otherwise give advice.\nDraft: Owls hunt.")
        == "APPROVED"
    )


WEATHER = [tool("get_weather", city="string"), tool("final_answer", answer="string")]


def test_a_result_in_the_users_words_ends_a_forced_loop():
    history = [TASK, ("assistant", "I am calling get_weather."), "Tool result: Sleet"]
    assert calls(*history, tools=WEATHER, tool_choice="required") == [
        ("final_answer", {"answer": "Sleet"})
    ]


TRANSFER = [tool("transfer_to_agent", agent_name={"enum": ["alpha", "beta"]})]
TEAM = (
    "system",
    "Name: alpha\nDescription: Handles refunds.\n\nName: beta\nDescription: Knows the weather.",
)


def test_a_hand_off_is_chosen_by_its_description():
    assert calls(TEAM, TASK, tools=TRANSFER) == [("transfer_to_agent", {"agent_name": "beta"})]


def test_a_hand_off_that_is_reported_in_words_is_not_made_again():
    report = "For your information:\n[desk] called `transfer_to_agent` with {'agent_name': 'beta'}"
    assert calls(TEAM, TASK, report, tools=[*TRANSFER, WEATHER[0]]) == [
        ("get_weather", {"city": "Oslo"})
    ]


def test_a_hand_off_wins_over_a_tool_that_fits_less():
    assert calls(TEAM, "I want a refund", tools=[WEATHER[0], *TRANSFER])[0][1] == {
        "agent_name": "alpha"
    }


def test_a_supervisor_finishes_once_a_worker_has_spoken():
    options = {"enum": ["FINISH", "alpha", "beta"]}
    assert filled(TEAM, TASK, next=options) == {"next": "beta"}
    assert filled(TEAM, TASK, "It is sleeting.", next=options) == {"next": "FINISH"}


def test_steps_that_are_written_into_an_unlabelled_question():
    steps = f"{TASK}\n\nYour work so far (you must return a final answer):\n{ACTION}\nObservation: Sleet\nThought:"
    assert ask(SYSTEM, steps).endswith("Sleet.")


def test_actions_that_are_only_listed():
    order = "Use Thought, Action and Observation steps. Your actions:\n(1) Search[text]: finds it\n(2) Finish[answer]: ends"
    assert ask(("system", order), TASK).endswith(f"\nAction: Search[{TASK}]")


def test_an_action_in_tags():
    order = f"{LISTINGS[0]}\n\nCall one with <tool></tool> and <tool_input></tool_input>. End with <final_answer></final_answer>."
    action = ask(prompt := f"{order}\n\nQuestion: {TASK}")
    assert action == "<tool>sky</tool><tool_input>Oslo</tool_input>"
    assert (
        ask(f"{prompt}\n{action}<observation>Sleet</observation>")
        == "<final_answer>Sleet</final_answer>"
    )


def test_a_supervisor_passes_on_what_its_agent_said():
    call = {
        "id": "1",
        "type": "function",
        "function": {"name": "transfer_to_sky", "arguments": "{}"},
    }
    back = call | {"function": {"name": "transfer_back_to_boss", "arguments": "{}"}}
    done = {"role": "tool", "tool_call_id": "1", "content": "Transferred"}
    history = [{"role": "assistant", "tool_calls": [call]}, done, ("assistant", "It sleets.")]
    assert ask(TASK, *history, {"role": "assistant", "tool_calls": [back]}, done) == "It sleets."


def test_a_route_that_is_listed_in_words():
    system = ("system", "Routes:\nbakery: for bread\nharbour: for boats")
    assert filled(system, "Boats in Rome?", destination="string") == {"destination": "harbour"}
