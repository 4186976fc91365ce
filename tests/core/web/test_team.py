"""Colleagues with links of their own."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from core.web.pages import READY, press, sees, shown
from helpers import flowers, wait_for
from suffice.web.routes import for_everyone, for_the_owner

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared(flowers().assign(label=""), *READY)


def link_of(ran):
    return next(word for word in ran.out.split() if "token=" in word)


def test_every_route_with_every_role(server):
    colleague, revoked = server.invite("first"), server.invite("second")
    server.post("revoke", name="Second")
    assert set(for_everyone(None)) == {"view", "answer", "skip", "undo", "take-over", "history", "row"}
    for action in [*for_everyone(None), *for_the_owner(None, None)]:
        assert [server.attempt(action, token)[0] for token in (revoked, "")] == [403, 403]
        assert (server.attempt(action, colleague)[0] == 403) == (action in for_the_owner(None, None))
        assert server.attempt(action, server.token, size=0)[0] in (200, 400)
    for path in ("/?token={}", "/files/{}/page.js"):
        statuses = [server.request("GET", path.format(each))[0] for each in (server.token, colleague, revoked, "x")]
        assert statuses == [200, 200, 403, 403]


def test_a_colleague_reaches_only_their_own_rows_and_answers(server):
    one, two = server.invite("one"), server.invite("two")
    mine, theirs = (server.view_with_row(token=token)["row"]["id"] for token in (one, two))
    assert mine != theirs
    view = server.post("answer", token=two, row=theirs, label="virginica")
    assert not {"settings", "notes", "progress"} & view.keys()
    for action in ("answer", "skip", "row"):
        assert server.attempt(action, one, row=theirs, label="setosa", seen=10**6)[0] == 403
    assert server.request("GET", f"/image/{theirs}/0?token={one}")[0] == 403
    assert server.attempt("undo", one, event=view["last_step"])[0] == 400
    assert server.attempt("answer", one, row=mine, label="rose", insist=True)[0] == 400
    assert server.post("history", token=one)["entries"] == []
    server.post("mend", row=mine, label="versicolor")
    assert "by someone else" in (taken := server.post("view", token=one)["taken"])
    assert "versicolor" not in taken
    assert server.post("undo", token=two)["own_answers"] == 0


def test_links_and_answers_outlive_a_kill_and_no_token_is_stored(serve, blank_file, cli):
    server = serve(blank_file, *READY, "--host", "0.0.0.0")
    assert "plain HTTP" in "".join(server.process.stdout.readline() for _ in range(3))
    link = link_of(cli("invite", blank_file, "one"))
    token = link.partition("token=")[2]
    assert f":{server.port}/" in link
    view = server.post("answer", token=token, row=server.view_with_row(token=token)["row"]["id"], label="setosa")
    row = server.view_with_row(token=token)["row"]["id"]
    server.kill()
    assert not any(token.encode() in path.read_bytes() for path in blank_file.parent.glob("*.suffice*"))
    again = serve(blank_file)
    assert again.port == server.port
    assert again.post("answer", token=token, row=row, label="setosa")["own_answers"] == view["own_answers"] + 1 == 2
    assert again.request("GET", f"/?token={token}", Host=f"elsewhere.test:{server.port}")[0] == 403
    assert cli("invite", blank_file, "one", "--revoke").code == 0
    assert again.attempt("view", token)[0] == 403
    assert "Unknown invited colleague" in cli("invite", blank_file, "one", "--revoke").err


def test_votes_are_blind_and_a_trusted_answer_settles_a_dispute(serve, tmp_path, open_page):
    flowers().assign(label="").iloc[::38].to_csv(tmp_path / "f.csv", index=False)
    server = serve(tmp_path / "f.csv", *READY, "--fallible", "--as", "owner", "--trust", "owner")
    for name, labels in (("one", ["setosa", "virginica"]), ("two", ["setosa", "versicolor"])):
        token, rows = server.invite(name), []
        for _ in range(4):
            rows.append(row := server.view_with_row(token=token)["row"])
            server.post("answer", token=token, row=row["id"], label=labels[row["number"] == 2])
        wait_for(lambda token=token: not server.post("view", token=token)["updating"])
        assert (len({row["id"] for row in rows}), server.post("view", token=token)["row"]) == (4, None)
    people = server.post("people")
    # By hand: 2 of 8 values are in a pair that differs, against 26 of 56 pairs among all values.
    assert (people["shared_rows"], people["agreement"]) == (4, pytest.approx(1 - (2 / 8) / (26 / 56)))
    page = open_page(server)
    page.click("#open-review")
    page.select_option("#review [name=doubt]", "disputed")
    sees(page, "#review .state", "1 to 1 of 1 rows")
    sees(page, "#review li", "one: virginica · two: versicolor")
    page.get_by_label("Label of row 2").select_option("setosa")
    page.get_by_label("Save row 2").click()
    sees(page, "#review li", "saved as setosa")
    wait_for(lambda: server.post("review", disputed=True)["total"] == 0)


def test_a_team_by_keyboard_on_a_phone(serve, blank_file, open_page):
    server = serve(blank_file, *READY)
    owner = open_page(server)
    owner.set_viewport_size({"width": 360, "height": 700})
    shown(owner)
    owner.focus("#open-team")
    owner.keyboard.press("Enter")
    owner.keyboard.type("owner\n")
    owner.keyboard.type(HOSTILE + "\n")
    expect(owner.locator("#link input")).to_be_focused()
    colleague = open_page(server, owner.input_value("#link input"))
    colleague.set_viewport_size({"width": 360, "height": 700})
    owner.focus("#instruct textarea")
    owner.keyboard.type("Look twice")
    owner.keyboard.press("Tab")
    owner.keyboard.type(HOSTILE + "\n")
    sees(colleague, "#instructions", f"Look twicesetosa{HOSTILE}")
    assert shown(colleague) != shown(owner)
    press(colleague, "1")
    sees(colleague, "#answers-of", "from you, of 1 in all")
    expect(colleague.locator("nav button:visible")).to_have_count(1)
    owner.keyboard.press("Escape")
    owner.focus("#open-classes")
    owner.keyboard.press("Enter")
    owner.keyboard.press("Tab")
    owner.keyboard.type("bristle\n")
    sees(colleague, "#classes", "bristle")
    sees(colleague, "#instructions", f"bristle{HOSTILE}")
    owner.click("#undo-rename")
    sees(colleague, "#classes", "setosa")
    owner.keyboard.press("Escape")
    with owner.expect_download() as download:
        owner.click("#open-report")
    assert "&lt;img src=x" in Path(download.value.path()).read_text(encoding="utf-8")
    owner.keyboard.press("Escape")
    owner.click("#open-team")
    sees(owner, "#team tbody", HOSTILE)
    assert all(page.evaluate("document.documentElement.scrollWidth") <= 360 for page in (owner, colleague))
    owner.get_by_label("Revoke the link").click()
    sees(colleague, "#alert", "no longer valid")
    expect(colleague.locator("main")).to_be_hidden()


def test_the_review_filters_and_stays_blind_during_an_audit(serve, tmp_path):
    table = flowers()
    table.assign(label=table["label"].where(table.index % 10 == 0, "")).to_csv(tmp_path / "f.csv", index=False)
    server = serve(tmp_path / "f.csv", *READY, "--label-column", "label")

    def total(**query):
        return server.post("review", **query)["total"]

    pages = [server.post("review", page=page)["lines"] for page in range(4)]
    doubts = [line["doubt"] for page in pages for line in page]
    assert (len({line["id"] for page in pages for line in page}), doubts) == (150, sorted(doubts, reverse=True))
    assert total(search="zürich") == (table["garden"] == "Zürich").sum()
    assert (total(source="given"), total(source="given", label="setosa")) == (15, 5)
    assert 0 < total(doubt=20) == sum(doubt >= 0.2 for doubt in doubts)
    server.post("mend", row=pages[0][0]["id"], label="setosa")
    wait_for(lambda: total(source="given") == 16)
    assert total(labeller="The job's owner") == 1
    server.post("audit", size=20)
    assert (server.post("review")["is_blind"], total()) == (True, 16)


@pytest.mark.parametrize("upstream", ["/; proxy_set_header Host $host", ""], ids=["public host", "own host"])
def test_behind_a_tls_proxy(serve, blank_file, open_page, tmp_path, cli, upstream):
    if not shutil.which("nginx"):
        assert not os.environ.get("CI"), "In CI this test must run. Install nginx."
        pytest.skip("no nginx on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = serve(blank_file, *READY, "--public-url", f"https://127.0.0.1:{port}/label/")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    folders = " ".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {folders} server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
            location /label/ {{ proxy_pass http://127.0.0.1:{server.port}{upstream}; }} }} }}""",
        encoding="utf-8",
    )
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        try:
            wait_for((tmp_path / "nginx.pid").exists)
            link = link_of(cli("invite", blank_file, "one"))
            assert link.startswith(f"https://127.0.0.1:{port}/label/?token=")
            page = open_page(server, link)
            shown(page)
            press(page, "1")
        finally:
            proxy.kill()
    assert server.post("history")["entries"][0]["by"] == "one"
