"""What a person does on the page, and the change that most tests look at."""

from playwright.sync_api import expect

EDITED = {"l3": "line 3 first", "l40": "line 40 second", "l70": "line 70 third"}


def write(page, text):
    expect(page.locator(".composer textarea:focus")).to_be_visible()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".composer")).to_have_count(0)


def places(repo):
    return [(one["path"], one["side"], one["line"], one["end_line"], one["text"]) for one in repo.comments()]


def file(page, path="a.txt"):
    return page.locator(f'.file[data-path="{path}"]')


def number(page, line, kind=":not(.removed)", path="a.txt"):
    return file(page, path).locator(f'.row > .line{kind}[data-line="{line}"] > i').last


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def expect_current(page, name):
    expect(page.locator("#files [aria-current] span")).to_have_text(name)
