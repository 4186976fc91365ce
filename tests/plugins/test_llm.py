"""A language model's guesses, against a stand-in server."""

import base64
import io
import itertools
import json
import math
import os
import subprocess
import threading
import time

import pandas as pd
import pytest
from PIL import Image

import suffice
from helpers import QUICK, SUFFICE, blobs, erring, wait_for, write_csv
from stand_in import completion, labelled, refusal, row_of, stand_in
from suffice_plugins.oracles._replies import vote_in
from suffice_plugins.oracles._server import is_on_this_machine

KEY = "sk-not-a-real-key-123"
N_ROWS = 12


def right(request):
    return labelled("good" if "fine" in row_of(request)["text"] else "bad")


@pytest.fixture
def guess(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("suffice_plugins.oracles._server._FIRST_PAUSE", 0.001)
    texts = [f"this one is {'fine' if row % 2 else 'poor'} number {row}" for row in range(N_ROWS)]
    table = pd.DataFrame({"id": range(N_ROWS), "text": texts, "secret": "private", "label": ["bad", "good"] * 6})
    (tmp_path / "task.txt").write_text("Say whether it is good.\nBe fair.\n", encoding="utf-8")

    def run(server, *more):
        ran = cli(*run.command(server), *more)
        assert KEY not in ran.out + ran.err
        return ran

    run.file, run.status = (
        write_csv(tmp_path / "notes.csv", table),
        lambda: json.loads(cli("status", run.file, "--json").out),
    )
    flags = "--llm", "small", "--instructions", tmp_path / "task.txt", "--classes", "good,bad", "--ignore", "secret"
    run.command = lambda server: ("guess", run.file, "--url", server.url, *flags)
    return run


def test_guesses_are_stored_once_count_as_guesses_and_hold_only_features(guess, cli, tmp_path):
    with stand_in(right) as server:
        assert "Calls: 12. Tokens: 360 in, 48 out." in guess(server).out
        write_csv(guess.file, pd.read_csv(guess.file)[::-1])
        (tmp_path / "task.txt").write_bytes("\ufeffSay whether it is good.\r\nBe fair.".encode("utf-16-le"))
        assert "Calls: 0." in guess(server).out
        (tmp_path / "task.txt").write_text("Be strict.", encoding="utf-8")
        assert "Calls: 12." in guess(server).out
    request = server.requests[0]
    assert list(row_of(request)) == ["text"]
    assert "Be fair." in request["messages"][0]["content"]
    assert request["response_format"]["json_schema"]["schema"]["properties"]["label"]["enum"] == ["good", "bad"]
    assert set(server.keys) == {f"Bearer {KEY}"}
    assert KEY.encode() not in (tmp_path / "notes.csv.suffice").read_bytes()
    status = guess.status()
    assert (status["questions"], [each["answers"] for each in status["labellers"].values()]) == (0, [12, 12])
    cli("export", guess.file, "--out", tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert out["suffice_label"].equals(out["label"].rename("suffice_label"))


def test_a_dry_run_sends_and_saves_nothing_and_there_is_no_default_url(guess, cli, tmp_path):
    with stand_in(right) as server:
        out = guess(server, "--dry-run").out
    assert "this one is poor number 0" in out
    assert "12 call(s)" in out
    assert (server.requests, list(tmp_path.glob("*.suffice*"))) == ([], [])
    assert "no default" in cli("guess", guess.file, "--llm", "small").err


def test_max_calls_counts_retries_and_is_no_error(guess):
    turns = itertools.count()
    with stand_in(lambda request: refusal(503, "busy") if next(turns) % 3 == 1 else right(request)) as server:
        ran = guess(server, "--max-calls", 7)
        assert (ran.code, len(server.requests)) == (0, 7)
        assert "7 row(s) are left" in ran.out
        assert "Saved 7 new" in guess(server).out


def test_a_kill_loses_only_what_was_in_flight(guess):
    turns, released = itertools.count(), threading.Event()
    with stand_in(lambda request: (next(turns) < 5 or released.wait(60)) and right(request)) as server:
        process = subprocess.Popen([*SUFFICE, *map(str, guess.command(server))], stderr=subprocess.DEVNULL)
        wait_for(lambda: len(server.requests) == 5 + 4)
        process.kill()
        process.wait()
        released.set()
        assert "Calls: 7." in guess(server).out


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(401, f"Incorrect API key provided: {KEY}"), "refused the key"),
        (refusal(404, f"The model `small` does not exist for {KEY}", code="model_not_found"), "not know the model"),
        ((400, {"error": "model 'small' not found"}), "not know the model"),
        (refusal(429, "You exceeded your current quota", code="insufficient_quota"), "quota"),
        (refusal(429, "Slow down", {"Retry-After": "7200"}), "120 minutes"),
        ((307, "", {"Location": "/elsewhere"}), "redirects"),
        ((200, "<html>"), "chat protocol"),
    ],
)
def test_a_hopeless_fault_ends_the_run_at_once_in_one_line(guess, reply, cause):
    with stand_in(lambda request: reply) as server:
        ran = guess(server)
    assert (ran.code, len(server.requests)) == (2, 1)
    assert cause in ran.err.splitlines()[-1]


def test_a_dead_or_failing_server_ends_the_run(guess):
    with stand_in(lambda request: refusal(500, "broken")) as server:
        assert "failed with 500" in guess(server).err
    assert len(server.requests) == 8 * 4
    assert "Cannot reach 127.0.0.1" in guess(server).err


def test_retry_after_is_honoured_and_a_timeout_is_retried(guess, tmp_path):
    times = []

    def respond(request):
        times.append(time.monotonic())
        time.sleep(1.5 * (len(times) == 2))
        return refusal(429, "Slow down", {"Retry-After": "1"}) if len(times) == 1 else right(request)

    (tmp_path / "oracle.toml").write_text('name = "llm"\ntimeout = 1\n', encoding="utf-8")
    with stand_in(respond) as server:
        assert "Saved 12 new" in guess(server, "--oracle", tmp_path / "oracle.toml").out
    assert times[1] - times[0] >= 1
    assert row_of(server.requests[2]) == row_of(server.requests[0])


@pytest.mark.parametrize("is_specific", [True, False])
def test_a_server_that_refuses_the_schema_and_logprobs_still_works(guess, is_specific):
    def respond(request):
        for part, status in (("logprobs", 403), ("response_format", 500)):
            if part in request:
                return refusal(status, f"{part} is not allowed") if is_specific else refusal(400, "Bad request")
        return completion("Good." if "fine" in row_of(request)["text"] else '```json\n{"label": "bad"}\n```')

    with stand_in(respond) as server:
        assert "Saved 12 new" in guess(server).out
    assert len(server.requests) == 14


def test_a_row_changes_only_its_own_guess(guess):
    odd = {
        "2": completion(None, refusal="No."),
        "3": completion(""),
        "4": completion('{"label": "go', "length"),
        "5": refusal(400, "the request exceeds the available context size", type="exceed_context_size_error"),
        "6": labelled("=1+1"),
        "7": refusal(400, "Invalid text: logprobs response_format model not found"),
        "8": refusal(500, "crashed"),
    }
    with stand_in(lambda request: odd.get(row_of(request)["text"].split()[-1]) or right(request)) as server:
        ran = guess(server)
        assert all("logprobs" in each and "response_format" in each for each in server.requests)
        for words in ("Saved 5 new", "on 6 row(s)", "2 were refused", "1 were too long", "1 row(s) are left"):
            assert words in ran.out
        odd.clear()
        assert "Calls: 1." in guess(server).out
        assert "Saved 6 new" in guess(server, "--again").out


def test_the_confidence_is_renormalised_among_the_classes():
    def token(text, **chances):
        top = [{"token": each, "logprob": math.log(chance)} for each, chance in chances.items()]
        return {"token": text, "logprob": math.log(chances.get(text, 1)), "top_logprobs": top}

    tokens = [
        token('{"label": "'),
        token("card", card=0.3, cash=0.1, The=0.6),
        token("_lost", _lost=0.4, _fee=0.1, s=0.5),
    ]
    choice = completion('{"label": "card_lost"}', logprobs=[*tokens, token('"}', **{'"}': 0.9})])[1]["choices"][0]
    vote = vote_in(choice, ["card_lost", "card_fee", "cash"], suffice.Meter())
    assert (vote.label, vote.confidence) == ("card_lost", pytest.approx(0.75 * 0.8))


def test_images_go_as_pixels_without_their_paths(guess, cli, tmp_path):
    for number, colour in enumerate(["red", "blue"] * 2):
        (folder := tmp_path / "photos" / f"secret {colour}").mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (900 + number, 20), colour).save(folder / f"secret{number}.png")

    def respond(request):
        content = base64.b64decode(request["messages"][1]["content"][1]["image_url"]["url"].partition(",")[2])
        return labelled("good" if Image.open(io.BytesIO(content)).getpixel((0, 0))[0] > 200 else "bad")

    with stand_in(respond) as server:
        assert "Saved 4 new" in cli("guess", tmp_path / "photos", *guess.command(server)[2:-2]).out
    assert "secret" not in json.dumps(server.requests)


def test_with_a_price_it_is_asked_only_where_it_pays(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    points, truth = blobs(600, spread=0.8)
    rows, answer = pd.DataFrame(points.round(6), columns=["x", "y"]), erring(truth, 0.1)
    said = {x: answer(row) for row, x in enumerate(rows["x"])}
    with stand_in(lambda request: labelled(str(said[float(row_of(request)["x"])]))) as server:
        oracle = {"name": "llm", "url": server.url, "model": "small", "instructions": "Name the cluster."}
        model = suffice.Labeller("model", oracle, cost=0.1, trusted=False)
        result = suffice.label(rows, model, classes=[0, 1, 2], error_cost=1, config=QUICK)
    assert len(server.requests) == result.questions < 300
    assert (result.labels != truth).mean() < 0.05
    assert f"Calls: {result.questions}." in result.notes[-1]


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_a_server_on_this_machine_is_reached_past_any_proxy(guess, monkeypatch, variable):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with stand_in(right) as server, stand_in(right) as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        guess(server)
    assert (len(server.requests), len(proxy.requests)) == (N_ROWS, 0)


def test_the_names_of_this_machine():
    here = ["localhost", "LOCALHOST.", "llm.localhost", "127.0.0.2", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]
    elsewhere = ["localhost.example.org", "127.0.0.1.example.org", "notlocalhost", "192.0.2.1", "[2001:db8::1]"]
    assert [host for host in here + elsewhere if is_on_this_machine(f"http://{host}:8000/v1")] == here
