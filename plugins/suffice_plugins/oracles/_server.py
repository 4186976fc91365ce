"""One run's exchange with a server: what it refuses, when to try again, and what ends the run."""

import email.utils
import ipaddress
import itertools
import json
import os
import re
import socket
import ssl
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from suffice import InputError, Meter, TryLater

_CONNECT_SECONDS = 10
_FIRST_PAUSE = 0.5  # it doubles with each retry
_MOST_RATE_LIMITS = 8  # on one row
_LONGEST_PAUSE = 600  # a server that asks for more is better left for another day
# What a request can do without, and how a server that refuses it says so.
_OPTIONAL = {
    "logprobs": r"logprobs",
    "response_format": r"response_format|json.?schema|structured output|grammar",
    "temperature": r"temperature",
    "max_tokens": r"max_(completion_)?tokens",
}
# In the words of OpenAI and vLLM, of llama.cpp, and of others.
_TOO_LONG = r"context.length|context.size|context window|too long|too many tokens|maximum model length"
_NO_MODEL = r"model_not_found|model.{0,80}(not found|does not exist)|(unknown|invalid) model"


class Server:
    def __init__(self, url: str, timeout: float, retries: int, meter: Meter) -> None:
        import openai

        self._key, self._host = os.environ.get("OPENAI_API_KEY", "").strip(), urlsplit(url).netloc
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError("OPENAI_API_KEY has a space or a letter that no key has. Set it again.")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,  # its own retries would escape the meter
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            http_client=_http_client(url),
        )
        self._retries, self._meter, self._not_before = retries, meter, 0.0
        self._left_out: frozenset[str] | None = None  # settled by the first reply, so that no later row can change it

    def reply(self, request: Mapping[str, Any]) -> Mapping[str, Any] | None:
        """The reply's first choice, or None if the server will not take this row."""
        import openai

        left_out = self._left_out or frozenset()
        while True:
            try:
                choice = self._patiently(_without(request, left_out), is_plain=left_out == _OPTIONAL.keys())
            except openai.APIStatusError as error:
                said = self._said(error)
                if error.status_code == 413 or re.search(_TOO_LONG, said, re.IGNORECASE):
                    self._meter.no_answer("were too long")
                    return None
                if self._left_out is not None:
                    self._meter.no_answer("were refused")
                    return None
                if re.search(_NO_MODEL, said, re.IGNORECASE):
                    raise InputError(f"{self._host} does not know the model: {said}") from None
                if (part := next(_suspects(said, left_out), None)) is None:
                    raise TryLater(f"{self._host} refused the request: {said}") from None
                left_out |= {part}
            else:
                self._left_out = left_out
                return choice

    def _patiently(self, request: Mapping[str, Any], is_plain: bool) -> Mapping[str, Any]:
        """Raises the client's own error where the request may be at fault."""
        import openai

        pause, failures, rate_limits = 0.0, itertools.count(1), itertools.count(1)
        while True:
            self._meter.call(wait=max(pause, self._not_before - time.monotonic()))
            try:
                return self._choice(self._client.chat.completions.with_raw_response.create(**request).text)
            except openai.APIConnectionError as error:
                if "Connect" in type(error.__cause__).__name__:
                    raise InputError(f"Cannot reach {self._host}. Check the URL, and that the server runs.") from None
                cause = "did not reply in time" if isinstance(error, openai.APITimeoutError) else "broke off"
            except openai.APIStatusError as error:
                self._end_the_run_if_hopeless(error)
                if error.status_code == 429:
                    self._slow_down(error.response.headers, next(rate_limits))
                    continue
                names_a_part = not is_plain and self._left_out is None and _named(self._said(error))
                if names_a_part or (error.status_code < 500 and error.status_code not in (408, 409)):
                    raise
                cause = f"failed with {error.status_code}: {self._said(error)}"
                self._hold_back(_retry_after(error.response.headers) or 0)
            if (failure := next(failures)) > self._retries:
                raise TryLater(f"{self._host} {cause.rstrip('.')}. Try again later.")
            pause = _FIRST_PAUSE * 2 ** (failure - 1)

    def _end_the_run_if_hopeless(self, error: Any) -> None:
        status, said = error.status_code, self._said(error)
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            raise InputError(f"The quota at {self._host} is used up. Raise it, and run this again.") from None
        # OpenAI refuses logprobs with 403. Its message on a wrong key quotes a part of that key.
        if status == 401 or (status == 403 and not _named(said) and self._left_out is None):
            problem = "refused the key in" if self._key else "needs a key in"
            raise InputError(f"{self._host} {problem} OPENAI_API_KEY (status {status}). Set a valid one.") from None
        if status in (404, 405):
            hint = "Check the model's name, and the URL, which mostly ends in /v1."
            raise InputError(f"{self._host} does not know the model or the path: {said.rstrip('.')}. {hint}") from None
        if 300 <= status < 400:
            raise InputError(f"{self._host} redirects elsewhere. Give the server's own URL.") from None

    def _slow_down(self, headers: Mapping[str, str], count: int) -> None:
        if count > _MOST_RATE_LIMITS:
            raise InputError(f"{self._host} keeps to its rate limit. Run this again later.") from None
        asked = _retry_after(headers)
        self._hold_back(_FIRST_PAUSE * 2 ** (count - 1) if asked is None else asked)

    def _hold_back(self, seconds: float) -> None:
        """Every thread of the run."""
        if seconds > _LONGEST_PAUSE:
            raise InputError(f"{self._host} asks to wait {seconds / 60:,.0f} minutes. Run this again then.") from None
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _choice(self, text: str) -> Mapping[str, Any]:
        try:
            body = json.loads(text)
            choices, usage = body["choices"], body.get("usage") or {}
            for kind, key in (("in", "prompt_tokens"), ("out", "completion_tokens")):
                if usage.get(key) is not None:
                    self._meter.add_tokens(kind, int(usage[key]))
            return dict(choices[0]) if choices else {}
        except (ValueError, LookupError, TypeError, AttributeError):
            fault = InputError if self._left_out is None else TryLater
            raise fault(f"{self._host} did not reply in OpenAI's chat protocol. Check the URL.") from None

    def _said(self, error: Any) -> str:
        body = error.body
        parts = [body.get("message") or body, body.get("code"), body.get("param")] if isinstance(body, dict) else [body]
        text = " ".join(" ".join(str(part) for part in parts if part and not isinstance(part, int)).split())
        return (text.replace(self._key, "[the key]") if self._key else text)[:300] or f"status {error.status_code}"


def _http_client(url: str) -> Any:
    """Rows go only where the user said: after no redirect, and through no proxy to a server on this machine."""
    import openai

    if not is_on_this_machine(url):
        return openai.DefaultHttpxClient(follow_redirects=False)
    certificates = ssl.create_default_context()  # or SSL_CERT_FILE would be ignored along with the proxies
    return openai.DefaultHttpxClient(follow_redirects=False, trust_env=False, verify=certificates)


def is_on_this_machine(url: str) -> bool:
    host = (urlsplit(url).hostname or "").removesuffix(".")
    if host.rpartition(".")[2] == "localhost" or host == socket.gethostname().lower():
        return True
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))  # which also reads 127.1
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified  # servers print 0.0.0.0 as their address


def _named(said: str) -> list[str]:
    return [part for part, words in _OPTIONAL.items() if re.search(words, said, re.IGNORECASE)]


def _suspects(said: str, left_out: frozenset[str]) -> Iterator[str]:
    """Those that the server names, and then the others in turn."""
    return (part for part in (*_named(said), *_OPTIONAL) if part not in left_out)


def _without(request: Mapping[str, Any], parts: frozenset[str]) -> dict[str, Any]:
    kept = {key: value for key, value in request.items() if key.removeprefix("top_") not in parts}
    # OpenAI's reasoning models know the limit only by its newer name, and Ollama only by the older.
    return kept | ({"max_completion_tokens": request["max_tokens"]} if "max_tokens" in parts else {})


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, or as a date."""
    text = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", text):
        return float(text)
    date = email.utils.parsedate_tz(text)
    return None if date is None else max(0.0, email.utils.mktime_tz(date) - time.time())
