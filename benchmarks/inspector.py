"""`python -m benchmarks.inspector`: the page with 100 and 10,000 records, while calls arrive."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

import httpx2
from playwright.sync_api import Browser

from .browser import chromium

CALLS_A_SECOND = 50
ROUNDS = 5
WATCH_TASKS = """
window.longest = 0;
new PerformanceObserver((tasks) => {
  for (const task of tasks.getEntries()) longest = Math.max(longest, task.duration);
}).observe({ type: "longtask" });
"""


@contextmanager
def served(records: int, state: str) -> Iterator[str]:
    command = [sys.executable, "-m", "vidai_asgi", "--port", "0", "--record-bodies"]
    settings = {"VIDAI_RECORD_LIMIT": str(records), "VIDAI_STATE": state, "VIDAI_FALLBACK": "Fine"}
    process = subprocess.Popen(
        command,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        yield next(
            found[1] for line in process.stdout if (found := re.search(r"on (http\S+)", line))
        )
    finally:
        process.terminate()
        process.wait()


def call(http: httpx2.Client, number: int) -> None:
    messages = [{"role": "user", "content": f"Question {number}. " + "Some context. " * 70}]
    http.post(
        "/v1/chat/completions", json={"model": "gpt-4o", "messages": messages, "stream": True}
    )


@contextmanager
def calls_arriving(http: httpx2.Client) -> Iterator[None]:
    done = threading.Event()

    def keep_calling() -> None:
        began = time.monotonic()
        for number in count():
            call(http, number)
            if done.wait(began + number / CALLS_A_SECOND - time.monotonic()):
                return

    (thread := threading.Thread(target=keep_calling)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def one_round(browser: Browser, url: str) -> dict[str, float]:
    """Milliseconds from each action until its result is on the page."""
    page, times = browser.new_page(), {}
    page.add_init_script(WATCH_TASKS)

    def timed(name: str, action: Callable[[], object], result: str) -> None:
        began = time.perf_counter()
        action()
        while not page.locator(result).count():
            time.sleep(0.005)
        times[name] = (time.perf_counter() - began) * 1000

    nothing = "#no-calls:has-text('No call passes')"
    timed("Load the page", lambda: page.goto(f"{url}/_vidai/"), "#calls tr")
    timed("Open a call", lambda: page.dispatch_event("#calls tr", "click"), "#reply p")
    timed(
        "Turn a page", lambda: page.dispatch_event("#older", "click"), "#newer[aria-disabled=false]"
    )
    timed(
        "A filter that nothing passes",
        lambda: page.select_option("[name=status]", "error"),
        nothing,
    )
    page.click("#clear-filters")
    page.wait_for_selector("#calls tr")
    timed("A search that finds nothing", lambda: page.fill("[name=search]", "zebra"), nothing)
    page.wait_for_timeout(1500)
    times["The page's longest task, if over 50 ms"] = page.evaluate("longest")
    page.close()
    return times


def measure(browser: Browser, records: int, state: str) -> dict[str, float]:
    with served(records, state) as url, httpx2.Client(base_url=url) as http:
        http.post("/_vidai/reset")
        for number in range(records):
            call(http, number)
        with calls_arriving(http):
            rounds = [one_round(browser, url) for _ in range(ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--state", default="memory", help="a Redis URL; its default scope is reset")
    state = parser.parse_args().state
    with chromium() as browser:
        few, many = measure(browser, 100, state), measure(browser, 10_000, state)
    for name in few:
        ratio = f"{many[name] / few[name]:.1f} ×" if few[name] else ""
        print(f"{name:40} {few[name]:6.0f} ms {many[name]:6.0f} ms  {ratio}")


if __name__ == "__main__":
    main()
