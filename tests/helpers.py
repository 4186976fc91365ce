"""Small pools and loops that many tests share."""

import contextlib
import http.client
import json
import subprocess
import sys
import time
from urllib.parse import urlsplit

import attrs
import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

import suffice
from suffice.registry.discovery import BUILT_IN, Registry
from suffice.registry.targets import targets_of

SUFFICE = [sys.executable, "-m", "suffice"]


def built_in(kind, target="classes"):
    """The names of the built-in components that serve a target."""
    own = (each for each in Registry().components if each.kind == kind and each.package == BUILT_IN)
    return [each.name for each in own if target in targets_of(kind, each.factory)]


# The adapter needs the name of a strategy, and has tests of its own.
UTILITIES = [name for name in built_in("utility") if name != "skactiveml"]


def blobs(n_rows=60, n_classes=3, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(n_rows) % n_classes
    angles = 2 * np.pi * truth / n_classes
    return 2.5 * np.c_[np.cos(angles), np.sin(angles)] + spread * rng.normal(size=(n_rows, 2)), truth


def flowers():
    """Fisher's irises, with a category, a few gaps and a serial number added."""
    iris = load_iris()
    table = pd.DataFrame(iris.data, columns=["sepal length", "sepal width", "petal length", "petal width"])
    table.insert(0, "serial", np.arange(1, 151))
    table["garden"] = np.array(["Köln", "Zürich", "São Paulo"])[np.random.default_rng(0).integers(3, size=150)]
    table.loc[[3, 70], "sepal width"] = np.nan
    return table.assign(label=iris.target_names[iris.target])


def write_csv(path, table, **options):
    table.to_csv(path, index=False, **options)
    return path


def answer(loop, truth, questions, batch=1):
    """Answer so many questions, whatever the advice, and return the rows asked."""
    asked = []
    while len(asked) < questions and (rows := loop.ask(min(batch, questions - len(asked))).rows):
        for row in rows:
            loop.tell(row, truth[row])
        asked += rows
    return asked


def partly(truth, rows):
    return [label if row in rows else None for row, label in enumerate(truth)]


@attrs.frozen
class Refitting:
    """A classifier with every shortcut hidden, so that a look-ahead has to refit."""

    inner: object

    @property
    def estimator(self):
        return self.inner.estimator

    @property
    def outputs(self):
        return self.inner.outputs

    def fit(self, state):
        fit = self.inner.fit(state)
        return suffice.Outputs(fit.scores, getattr(fit, "variance", None))


@attrs.frozen
class Overconfident:
    """The nearest answer's class, with a certainty that it has not earned."""

    def fit(self, state):
        scores = np.full((state.n_rows, state.n_classes), 1e-6)
        if len(state.labelled):
            points = state.features[state.labelled]
            nearest = ((points**2).sum(axis=1) - 2 * state.features @ points.T).argmin(axis=1)
            scores[np.arange(state.n_rows), state.answers[nearest]] = 1
        return suffice.Outputs(scores)


OVERCONFIDENT = {
    "preset": "paper",
    "classifier": Overconfident(),
    "utility": "random",
    "refit": {"every": 10, "share": 0.1},
}


QUICK = {
    "classifier": {"name": "stack", "members": ["ridge"]},
    "consensus": {"name": "bayes", "members": ["ridge"]},
    "refit": {"every": 5, "share": 0.1},
}


def erring(truth, share, seed=0):
    """An oracle that is wrong with this chance, each time anew."""
    rng, n_classes = np.random.default_rng(seed), len(set(truth))
    return lambda row: int(truth[row] + rng.integers(1, n_classes) * (rng.random() < share)) % n_classes


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)


class Server:
    """`suffice label --web` in a process of its own."""

    def __init__(self, *arguments):
        command = [*SUFFICE, "label", "--web", "--no-browser", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, encoding="utf-8")
        self.address = self.process.stdout.readline().split()[-1]
        self.port, self.token = urlsplit(self.address).port, self.address.partition("token=")[2]

    def request(self, method, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            response = connection.getresponse()
            return response.status, response.read()

    def attempt(self, action, token, tab="test", **body):
        return self.request("POST", f"/api/{action}", json.dumps({"tab": tab, **body}), X_Suffice_Token=token)

    def invite(self, name):
        return self.post("invite", name=name)["link"].partition("token=")[2]

    def post(self, action, tab="test", token=None, **body):
        status, content = self.attempt(action, token or self.token, tab, **body)
        assert status == 200, content
        return json.loads(content)

    def view_with_row(self, tab="test", token=None):
        wait_for(lambda: self.post("view", tab, token)["row"])
        return self.post("view", tab, token)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
