"""Three people work towards an error rate in a browser, across a restart. One may walk away from an open tab."""

import itertools
import re

from playwright.sync_api import expect

from helpers import Server


def answers_needed_in_browser(context, table, truth, folder, seed, is_one_idle, rate):
    folder.mkdir()
    table.to_csv(path := folder / "rows.csv", index=False)
    classes = sorted(set(truth))
    server = Server(path, "--classes", ",".join(classes), "--max-error-rate", rate, "--seed", seed)
    try:
        pages = [context.new_page() for _ in range(3)]
        for page, token in zip(pages, (server.token, server.invite("day"), server.invite("night")), strict=True):
            page.goto(f"http://127.0.0.1:{server.port}/?token={token}")
        n_audited, has_left = 0, False
        for page in itertools.cycle(pages):
            if has_left and page is pages[2]:
                continue
            if (row := _row(page)) is None:
                return server.post("view")["answers"]
            is_audit = page.locator("#mode").is_visible()
            if n_audited > 3 and is_one_idle and page is pages[2]:
                has_left = True
                continue
            with page.expect_response("**/api/answer"):
                page.keyboard.press(str(1 + classes.index(truth[row - 2])))
            expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
            n_audited += is_audit
            if is_audit and n_audited == 10:
                server.kill()
                server = Server(path)
                pages[0].goto(server.address)
    finally:
        server.kill()


def _row(page):
    """None once the page says that one can stop."""
    title = page.locator("#row-title:visible", has_text=re.compile(r"Row \d+"))
    expect(title.or_(page.locator("#offer:visible"))).to_be_visible(timeout=120_000)
    found = page.evaluate(
        "!document.querySelector('#question').hidden && document.querySelector('#row-title').innerText"
    )
    return None if not found else int(found.split()[1]) if found.startswith("Row") else _row(page)
