import json
import socket
import time

import attrs
import pytest

from helpers import Overconfident, blobs, flowers, wait_for
from suffice.files.opening import open_job
from suffice.team.invitations import Colleagues
from suffice.web.labeller_actions import LabellerActions, Tab


@pytest.mark.slow
def test_only_the_runs_own_page_gets_in(serve, blank_file):
    server = serve(blank_file, "--config", "paper")
    body, token = json.dumps({"tab": "a"}), {"X_Suffice_Token": server.token}

    def status(*arguments, **headers):
        return server.request(*arguments, **headers)[0]

    assert status("POST", "/api/view", body, **token) == status("GET", f"/?token={server.token}") == 200
    assert status("GET", "/") == status("POST", "/api/view", body) == status("GET", "/?token=%C3%A9") == 403
    assert status("POST", "/api/view", body, Host=f"elsewhere.test:{server.port}", **token) == 403
    assert status("POST", "/api/view", body, Origin="http://elsewhere.test", **token) == 403
    assert status("POST", "/api/view", body, Content_Length="9000000", **token) == 413
    assert status("POST", "/api/view", Transfer_Encoding="chunked", **token) == 411
    assert status("GET", f"/files/{server.token}/page.js") == 200
    assert status("GET", "/files/other/page.js") == status("GET", "/page.js") == 403
    assert status("GET", "/../flowers.csv", **token) == 404
    for bad in ("", "[]", '{"tab": "a", "row": "r1", "label": "x"}', '{"tab": "a", "row": 3}'):
        assert status("POST", "/api/answer", bad, **token) == 400
    assert status("POST", "/api/settings", '{"tab": "a", "classes": ["a", "b"], "label_cost": -1}', **token) == 400
    assert server.post("view")["answers"] == 0


@pytest.mark.slow
def test_an_error_rate_is_reached_on_the_page(blank_file):
    truth = flowers()["label"]
    with open_job(blank_file, None, {"config": "paper", "max_error_rate": 0.1}, create=True) as job:
        actions, reasons = LabellerActions(job, Colleagues(job.path)), set()
        while not (view := actions.view(Tab("a")))["verdict"]["stop"]:
            reasons.add(view["verdict"]["reason"])
            if view["row"]:
                actions.answer(Tab("a"), view["row"]["id"], truth[view["row"]["number"] - 2], insist=True)
            wait_for(lambda: not actions.view(Tab("a"))["updating"])
        actions.fitter.close()
    assert "audit" in reasons
    assert (view["verdict"]["reason"], view["answers"] < 110) == ("error_rate", True)


def test_answers_do_not_wait_for_a_refit(tmp_path):
    import threading

    import pandas as pd

    gate = threading.Event()

    @attrs.frozen
    class Stuck:
        def fit(self, state):
            if len(state.labelled):
                gate.wait(60)
            return Overconfident().fit(state)

    pd.DataFrame(blobs()[0], columns=["x", "y"]).to_csv(tmp_path / "f.csv", index=False)
    config = {"preset": "paper", "classifier": Stuck(), "utility": "lc"}
    with open_job(tmp_path / "f.csv", None, {"config": config}, create=True) as job:
        actions, rows = LabellerActions(job, Colleagues(job.path)), set()
        wait_for(lambda: actions.view(Tab("a"))["row"])
        for _ in range(10):
            rows.add(row := actions.view(Tab("a"))["row"]["id"])
            view = actions.answer(Tab("a"), row, "x", insist=True)
        assert (len(rows), view["answers"], view["updating"]) == (10, 10, True)
        gate.set()
        wait_for(lambda: not actions.view(Tab("a"))["updating"])
        actions.fitter.close()
        time.sleep(0.1)


def test_a_reopened_job_has_its_next_rows_before_its_model(blank_file):
    with open_job(blank_file, None, {"config": "paper"}, create=True) as job:
        job.tell(0, "a")
        actions = LabellerActions(job, Colleagues(job.path))
        wait_for(lambda: job.saved_advice())
        actions.fitter.close()
    with open_job(blank_file, None, {}, create=False) as job:
        step = job.ask(60)
        assert (job.saved_advice()[0].rows, job.saved_advice()[0].verdict) == (step.rows, step.verdict)


@pytest.mark.slow
@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="needs IPv6")
def test_every_ipv6_address_includes_ipv4(serve, blank_file):
    server = serve(blank_file, "--config", "paper", "--host", "::")
    assert server.address.startswith("http://127.0.0.1:")
    assert server.post("view")["answers"] == 0
    socket.create_connection(("::1", server.port)).close()
