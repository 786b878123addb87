"""The refusal of a schema."""

from ....core.errors import ProviderError


class InvalidSchema(ProviderError):
    def __init__(self, keyword: str, problem: str) -> None:
        super().__init__("invalid_schema", f"Invalid schema: `{keyword}` {problem}.")
