"""From a model's reply to a label and a confidence."""

import contextlib
import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from suffice import Meter, Vote

KEY = "label"
_VALUE = re.compile(rf'"{KEY}"\s*:\s*("(?:[^"\\]|\\.)*"|[\w.+-]+)')
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)


def vote_in(choice: Mapping[str, Any], classes: Sequence[str], meter: Meter) -> Vote | None:
    """A server that holds the model to no schema may wrap the JSON in words, or give the bare class."""
    message, ending = choice.get("message") or {}, choice.get("finish_reason")
    text = _THOUGHTS.sub("", content).strip() if isinstance(content := message.get("content"), str) else ""
    if message.get("refusal") or ending == "content_filter":
        meter.no_answer("were refused")
        return None
    if ending == "length":
        meter.no_answer("were cut off")
        return None
    if not text:
        meter.no_answer("were empty")
        return None
    if values := _VALUE.findall(text):
        with contextlib.suppress(ValueError):
            text = json.loads(values[-1]) if values[-1].startswith('"') else values[-1]
    confidence = None
    with contextlib.suppress(LookupError, TypeError, ValueError, AttributeError, ArithmeticError):  # they are optional
        confidence = _confidence(choice["logprobs"]["content"], text, classes)
    return Vote(text, confidence=confidence)


def _confidence(tokens: Sequence[Mapping[str, Any]], label: str, classes: Sequence[str]) -> float | None:
    """At each token of the label, its share of the probability of all the tokens that lead to some class.

    Servers give the probabilities from before the schema is applied, so much of it can lie on words that are no class.
    """
    spelt, whole = [_bytes(token) for token in tokens], b"".join(map(_bytes, tokens))
    start = [found.end() for found in re.finditer(rf'"{KEY}"\s*:\s*"'.encode(), whole)][-1]
    endings = {name: whole[:start] + json.dumps(name, ensure_ascii=False)[1:].encode() for name in classes}
    if not whole.startswith(endings[label]):
        return None
    before, confidence = b"", 1.0
    for token, own in zip(tokens, spelt, strict=True):
        if len(before + own) > start and len(before) < len(endings[label]):
            if not token["top_logprobs"]:
                return None
            chances = {before + _bytes(each): math.exp(each["logprob"]) for each in (*token["top_logprobs"], token)}
            leads_to = {
                text: [name for name, ending in endings.items() if ending.startswith(text) or text.startswith(ending)]
                for text in chances
                if len(text) > start
            }
            ours = sum(chances[text] for text, names in leads_to.items() if label in names)
            confidence *= ours / sum(chances[text] for text, names in leads_to.items() if names)
        before += own
    return confidence


def _bytes(token: Mapping[str, Any]) -> bytes:
    """A token can be part of a letter."""
    return bytes(token["bytes"]) if token.get("bytes") else str(token["token"]).encode()
