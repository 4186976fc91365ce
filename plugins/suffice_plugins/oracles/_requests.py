"""How a request can be changed so that a server takes it."""

import re
from collections.abc import Mapping
from typing import Any

import attrs

from suffice_plugins.oracles._complaints import Complaint
from suffice_plugins.oracles._meanings import FAILURE, FORBIDDEN, TOO_LONG, UNKNOWN

# What a request can do without, and how a server that refuses it says so.
_OPTIONAL = {
    "logprobs": r"logprobs",
    "response_format": r"response_format|json.?schema|structured output|grammar",
    "temperature": r"temperature",
    "max_tokens": r"max_(completion_)?tokens",
}
_COUNTS_THE_REPLY = r"max_(new_|completion_)?tokens|in the completion|output tokens"
_LIMITS_THE_REPLY = r"max_(completion_)?tokens.{0,30}(too large|>|less than|at most)"
_WINDOW_AND_PROMPT = r"length is (\d+).*?(\d+) (?:in the messages|in your prompt|input tokens)"
_LIMIT_AND_TOTAL = r"Limit (\d+), Requested (\d+)"
_FEWEST_TOKENS = 16  # in which a label still fits


@attrs.frozen
class Shape:
    most_tokens: int
    left_out: frozenset[str] = frozenset()

    def of(self, request: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in request.items() if key.removeprefix("top_") not in self.left_out}
        # OpenAI's reasoning models know the limit only by its newer name, and Ollama only by the older.
        return kept | {"max_completion_tokens" if "max_tokens" in self.left_out else "max_tokens": self.most_tokens}

    def after(self, complaint: Complaint, may_guess: bool) -> "Shape | None":
        """The next one to try, if the request may be at fault. With `may_guess`, the server need not name the fault."""
        rule = complaint.rule
        words = complaint.words
        if re.search(_COUNTS_THE_REPLY if rule is TOO_LONG else _LIMITS_THE_REPLY, words):
            fewer = self._fewer_tokens(words)
            return attrs.evolve(self, most_tokens=fewer) if fewer >= _FEWEST_TOKENS else None
        if rule not in (UNKNOWN, FAILURE, FORBIDDEN):  # OpenAI refuses logprobs with 403, and others with 500
            return None
        suspects = [part for part, names in _OPTIONAL.items() if re.search(names, words, re.IGNORECASE)]
        suspects += _OPTIONAL if may_guess and rule is UNKNOWN else ()
        part = next((part for part in suspects if part not in self.left_out), None)
        return None if part is None else attrs.evolve(self, left_out=self.left_out | {part})

    def _fewer_tokens(self, words: str) -> int:
        """At most half, since a server may count only as much of the prompt as it takes to refuse it."""
        if found := re.search(_WINDOW_AND_PROMPT, words):
            room = int(found[1]) - int(found[2])
        elif found := re.search(_LIMIT_AND_TOTAL, words):
            room = int(found[1]) - (int(found[2]) - self.most_tokens)
        else:
            room = self.most_tokens // 4
        return min(room, self.most_tokens // 2)
