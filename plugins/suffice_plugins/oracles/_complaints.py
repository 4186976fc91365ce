"""What a server says in place of a completion, in whichever shape it says it."""

import email.utils
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from suffice_plugins.oracles._meanings import Rule, rule_for

_LONGEST_SHOWN, _LONGEST_READ = 400, 4_000  # characters
_SHORTEST_SECRET = 8  # a local server takes any key, and hiding one such as "x" would garble the message
_SHORTEST_QUOTE = 20  # a shorter text may be in a message by chance
_PAUSE = re.compile(r"(?:retry|try again) (?:in|after) (?:(\d+)h)?(?:(\d+)m(?!s))?(?:(\d+(?:\.\d+)?) ?s)?", re.I)


@attrs.define
class Complaint(Exception):
    """`words` are all that it says, and `shown` is its message for the user. `pause` is in seconds."""

    status: int
    words: str
    shown: str
    pause: float | None

    @staticmethod
    def of(status: int, body: Any, headers: Mapping[str, str], key: str, sent: Iterable[str]) -> "Complaint":
        words = " ".join(_texts(body))
        for text in sent:  # a row or an instruction that the server quotes must not speak for it
            words = words.replace(text, "") if len(text) >= _SHORTEST_QUOTE else words
        words = " ".join(words.split())[:_LONGEST_READ]
        message = " ".join(" ".join(_texts(_message_in(body) or body)).split())
        shown = _without_key(message, key)[:_LONGEST_SHOWN].rstrip(".")
        pause = _pause_in_header(headers.get("retry-after", "").strip())
        return Complaint(
            status=status,
            words=words,
            shown=f"“{shown}” (status {status})" if shown else f"status {status}",
            pause=_pause_in_words(words) if pause is None else pause,
        )

    @property
    def rule(self) -> Rule:
        return rule_for(self.status, self.words)


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, dict):  # under "input", a validator repeats the request
        yield from _texts([value for name, value in part.items() if name != "input"])
    elif isinstance(part, list):
        for each in part:
            yield from _texts(each)


def _message_in(body: Any) -> Any:
    if isinstance(body, list):  # Gemini's errors come in a list
        return [_message_in(each) for each in body]
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message")) or body
    return body


def _without_key(message: str, key: str) -> str:
    """OpenAI quotes both ends of a wrong key, with stars between them."""
    message = message.replace(key, "[the key]") if len(key) >= _SHORTEST_SECRET else message
    return " ".join("[the key]" if "***" in word else word for word in message.split())


def _pause_in_header(text: str) -> float | None:
    """In seconds, or as a date."""
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    date = email.utils.parsedate_tz(text)
    return None if date is None else max(0.0, email.utils.mktime_tz(date) - time.time())


def _pause_in_words(words: str) -> float | None:
    if (found := _PAUSE.search(words)) is None or not any(found.groups()):
        return None
    hours, minutes, seconds = map(float, found.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
