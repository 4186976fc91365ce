"""What a person sees and does on the page."""

import re

from playwright.sync_api import expect

QUICK = ("--config", "paper")
COSTS = ("--label-cost", 1, "--error-cost", 20)
READY = ("--classes", "setosa,versicolor,virginica", *COSTS, *QUICK)


def sees(page, selector, text):
    """Playwright's own checks of a text also pass on a hidden element."""
    expect(page.locator(selector)).to_contain_text(text)
    expect(page.locator(selector)).to_be_visible()


def shown(page):
    sees(page, "#row-title", re.compile(r"Row \d+"))
    return int(page.locator("#row-title").inner_text().split()[1])


def press(page, key, action="answer"):
    """Press a key, and wait until the page has drawn the reply."""
    with page.expect_response(f"**/api/{action}") as pending:
        page.keyboard.press(key)
    assert pending.value.ok, pending.value.text()
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")


def fits(page, selector="html"):
    """Nothing sticks out at the side, and nothing hides in a scroll of its own."""
    hidden = page.locator(selector).evaluate(
        """root => [root, ...root.querySelectorAll("#classes, #cells, ol, table")]
        .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.id || each.tagName)"""
    )
    assert hidden == []
