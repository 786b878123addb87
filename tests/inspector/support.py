OWN = "/_vidai/inspector"


def identity(http):
    """What the page sends to name the newest call."""
    listed = http.get(f"{OWN}/calls").json()
    return {"index": listed["rows"][0]["index"], "since": listed["since"]}


def described(http, **query):
    response = http.get(f"{OWN}/call", params=identity(http) | query)
    assert response.status_code == 200, response.text
    return response.json()


def visit(page, http, place=""):
    page.goto(f"{http.base_url}_vidai/#{place}")


def row(page, index):
    return page.locator(f"#calls tr[data-key='{index}']")


def open_call(page, index, view=None):
    row(page, index).click()
    if view:
        page.get_by_role("tab", name=view).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def numbers(page):
    return page.locator("#calls a")


def after_a_poll(page):
    """Until the list has been asked for twice, so that one answer has been drawn."""
    for _ in range(2):
        page.wait_for_event("request", lambda request: "/inspector/calls" in request.url)
