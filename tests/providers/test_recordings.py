import re
import subprocess
import sys


def test_every_recorded_case_conforms(shared, serve):
    result = subprocess.run(
        [sys.executable, shared / "conform.py", serve().url], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    assert re.search(r"\b[1-9]\d* passed, 0 failed$", result.stdout.strip())
