"""What the `vidai` fixture adds to pytest's own reports."""

import warnings
from typing import Any

import pytest

from ..engine.faults import COMMON_FAULTS
from ..fixture import Vidai
from ..mock import engine_of


def report_warnings(item: pytest.Item, fixture: Vidai) -> None:
    """They go straight to the summary, so that `filterwarnings = error` fails no test."""
    place = _file_and_line(item)
    for text in list((engine_of(fixture.mock).warnings or {}).values()):
        warning = UserWarning(f"vidai: the provider would refuse a request. {text}")
        if not _is_ignored(warning, place):
            message = warnings.WarningMessage(warning, UserWarning, *place)
            told = {"warning_message": message, "when": "runtest", "nodeid": item.nodeid}
            item.ihook.pytest_warning_recorded.call_historic(kwargs=told | {"location": None})


def _file_and_line(item: pytest.Item) -> tuple[str, int]:
    path, line, _ = item.reportinfo()
    return str(path), (line or 0) + 1


def _is_ignored(warning: UserWarning, place: tuple[str, int]) -> bool:
    with warnings.catch_warnings(record=True) as shown:
        try:
            warnings.warn_explicit(warning, UserWarning, *place)
        except UserWarning:
            return False
    return not shown


def skip_if_formless(report: Any, item: pytest.Item, fixture: Vidai) -> None:
    """An application need not survive a fault that its provider does not have."""
    if report.when != "call" or fixture.fault is None or fixture.fault in COMMON_FAULTS:
        return
    errors = list(engine_of(fixture.mock).errors or ())
    if formless := [record for record in errors if record.error_code == "MOCK_FAULT"]:
        report.outcome = "skipped"
        report.longrepr = *_file_and_line(item), f"Skipped: {formless[0].error}"
