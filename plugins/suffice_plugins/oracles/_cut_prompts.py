"""Ollama cuts the start off a prompt that exceeds its context, and still answers. Only the count of tokens shows it."""

from collections.abc import Mapping
from typing import Any

_SMALLEST_WINDOW = 250
_MOST_CHARACTERS_A_TOKEN = 6  # in ordinary text
_WINDOW_STEPS = (512, 1_000)
_BESIDE_A_WINDOW = range(-1, 4)  # what is kept fills the window, or half of it and a few tokens
_FILLER = "This first sentence only makes the prompt longer, and can be passed over.\n"


def looks_cut(request: Mapping[str, Any], n_tokens: int) -> bool:
    if n_tokens < _SMALLEST_WINDOW:
        return False
    length = sum(len(text) for message in request["messages"] for text in _texts(message["content"]))
    fills_a_window = any((n_tokens - offset) % step == 0 for step in _WINDOW_STEPS for offset in _BESIDE_A_WINDOW)
    return fills_a_window or n_tokens * _MOST_CHARACTERS_A_TOKEN < length


def lengthened(request: Mapping[str, Any]) -> dict[str, Any]:
    """A server that cuts counts as many tokens for this. The filler comes first, so that no cache lowers the count."""
    first, *others = request["messages"]
    return {**request, "messages": [{**first, "content": _FILLER + first["content"]}, *others]}


def _texts(content: Any) -> list[str]:
    return [content] if isinstance(content, str) else [part.get("text", "") for part in content]
