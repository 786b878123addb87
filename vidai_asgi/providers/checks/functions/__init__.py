"""The checks that need code. A spec names one with `function`, and may give it an `argument`.

Each says what it found, and the spec has the words.
"""

from collections.abc import Callable, Iterator

from ....core.jsontext import Json
from ..findings import Facts, Sent
from . import anthropic, gemini, mistral, openai, schemas

OfAValue = Callable[[Json, Json], Facts | bool | None]
"""Given the argument and a value at the check's path, it gives facts or True if that is wrong."""
OfARequest = Callable[[Json, Sent], Iterator[Facts]]
"""It reads the whole request. With `at`, it counts only if a value there is wrong too."""

_OF_A_SCHEMA: tuple[OfAValue, ...] = (
    schemas.arrays_without_items,
    schemas.extra_required_keys,
    schemas.forbidden_keywords,
    schemas.keywords_at_the_root,
    schemas.keywords_beside_a_reference,
    schemas.open_objects,
    schemas.optional_properties,
    schemas.other_formats,
    schemas.root_not_an_object,
    schemas.root_of_another_type,
    schemas.untyped_values,
    gemini.enums_of_other_types,
    gemini.itemless_arrays,
    gemini.lists_of_types,
    gemini.undefined_properties,
    gemini.unknown_fields,
)
_OF_ANOTHER_VALUE: tuple[OfAValue, ...] = (
    anthropic.custom_tool_lacking,
    anthropic.only_text,
    anthropic.only_white_space,
    anthropic.repeated_result_blocks,
    anthropic.results_after_text,
    anthropic.text_ending_in_white_space,
    mistral.says_nothing,
    openai.objects,
    openai.sides_not_divisible,
    openai.too_many_tokens,
    openai.too_many_tokens_in_all,
)
_OF_A_REQUEST: tuple[OfARequest, ...] = (
    anthropic.blank_turns,
    anthropic.budget_over_max_tokens,
    anthropic.calls_without_thinking,
    anthropic.empty_user_turns,
    anthropic.key_without_a_version,
    anthropic.results_without_calls,
    gemini.unsigned_calls,
    mistral.unreadable_field,
    openai.absent_tool,
    openai.bare_reasoning,
    openai.deployment_without_a_version,
    openai.edit_without_an_image,
    openai.no_word_json,
    openai.reasoning_without_its_item,
    openai.repeated_results,
    openai.results_after_a_reply,
)

OF_A_SCHEMA = {function.__name__ for function in _OF_A_SCHEMA}
OF_A_VALUE = {function.__name__: function for function in _OF_A_SCHEMA + _OF_ANOTHER_VALUE}
OF_A_REQUEST = {function.__name__: function for function in _OF_A_REQUEST}
