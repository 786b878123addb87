"""A scope as a whole: the settings that it has been given at run time, and what it holds."""

from msgspec import Struct

from ..conditions import Chaos, Performance


class ScopeSettings(Performance, frozen=True):
    """Each takes the place of the config's setting, unless it is None."""

    record_bodies: bool | None = None
    chaos: Chaos | None = None

    def keeps_bodies(self, configured: bool) -> bool:
        return configured if self.record_bodies is None else self.record_bodies


AS_CONFIGURED = ScopeSettings()


class ScopeSummary(Struct, frozen=True):
    name: str
    calls: int
    """Since it was last reset."""
    records: int
    oldest: int
    """The index of its oldest record, if it has any."""
    since: int
    """When its first call began, in microseconds. It tells call 1 from the one after a reset."""
    settings: ScopeSettings
