"""Frameworks that ask for formats in words, run with no rules. See `make test-frameworks`."""

import os
import sys

import pytest

os.environ |= {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "OTEL_SDK_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}


@pytest.fixture
def vidai_config():
    """These frameworks work in production, so none of their requests may be refused."""
    return {"validate": "full"}


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"These tests stay on loopback, and {host!r} is not.")


sys.addaudithook(refuse_other_hosts)
