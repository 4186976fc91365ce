import pytest


@pytest.fixture
def without_figures(monkeypatch):
    """Rendering them takes longer than a small experiment's runs."""
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
