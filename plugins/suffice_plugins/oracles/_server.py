"""One run's exchange with a server: it asks again, gives up on a row or ends the run, as the reply means."""

import ipaddress
import itertools
import json
import os
import re
import socket
import ssl
import time
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlsplit

import attrs

from suffice import InputError, Meter, TryLater
from suffice_plugins.oracles._complaints import Complaint
from suffice_plugins.oracles._cut_prompts import lengthened, looks_cut
from suffice_plugins.oracles._meanings import FAILURE, RATE_LIMIT, TOO_LONG, Meaning
from suffice_plugins.oracles._replies import is_cut_off
from suffice_plugins.oracles._requests import Shape

_CONNECT_SECONDS = 10
_FIRST_PAUSE = 0.5  # it doubles with each retry
_MOST_RATE_LIMITS = 8  # on one row
_LONGEST_PAUSE = 600  # a server that asks for more is better left for another day


@attrs.frozen
class _Completion:
    choice: Mapping[str, Any]
    prompt_tokens: int


class Server:
    def __init__(self, url: str, timeout: float, retries: int, meter: Meter) -> None:
        import openai

        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError("OPENAI_API_KEY has a space or a letter that no key has. Set it again.")
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=0,  # its own retries would escape the meter
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            http_client=_http_client(url),
        )
        self._host = urlsplit(url).netloc
        self._retries = retries
        self._meter = meter
        self._not_before = 0.0
        self._shape: Shape | None = None  # settled by the first completion, so that no later row can change it
        self._cuts_at: set[int] = set()  # counts of tokens
        self._gave_up_waiting = False  # on a row, since the last completion

    def reply(self, request: Mapping[str, Any], sent: Collection[str]) -> Mapping[str, Any] | None:
        """The reply's first choice, or None if this row can never work. `sent` are the user's texts in it."""
        most_tokens = request["max_tokens"]
        settled = self._shape
        try:
            completion, shape = self._fitted(request, sent, settled or Shape(most_tokens))
            if shape == settled and shape.most_tokens < most_tokens and is_cut_off(completion.choice):
                # This row may leave more room than the first did.
                completion, shape = self._fitted(request, sent, attrs.evolve(shape, most_tokens=most_tokens))
        except Complaint as complaint:
            self._give_up(complaint)
            return None
        self._shape = self._shape or shape
        if self._was_cut(request, sent, shape, completion.prompt_tokens):
            self._meter.no_answer(
                TOO_LONG.cause, f"{self._host} read only {completion.prompt_tokens:,} tokens. Give it a larger context."
            )
            return None
        return completion.choice

    def _give_up(self, complaint: Complaint) -> None:
        rule = complaint.rule
        if rule.meaning is Meaning.NEVER:
            self._meter.no_answer(rule.cause, f"{self._host} said: {complaint.shown}.")
            return
        message = f"{self._host} {rule.cause}: {complaint.shown}."
        if rule.meaning is Meaning.END:
            raise InputError(f"{message} {rule.fix}") from None
        if rule is RATE_LIMIT:  # one row may be more than the limit ever allows, and must not hold up the rest
            if self._gave_up_waiting:
                raise InputError(f"{message} Run this again later.") from None
            self._gave_up_waiting = True
        raise TryLater(message) from None

    def _was_cut(self, request: Mapping[str, Any], sent: Collection[str], shape: Shape, n_tokens: int) -> bool:
        if n_tokens not in self._cuts_at and looks_cut(request, n_tokens):
            try:
                if self._patiently(lengthened(request), sent, shape).prompt_tokens == n_tokens:
                    self._cuts_at.add(n_tokens)
            except Complaint as complaint:
                if complaint.rule.meaning is not Meaning.NEVER:  # a server that refuses long prompts cuts none
                    self._give_up(complaint)
        return n_tokens in self._cuts_at

    def _fitted(self, request: Mapping[str, Any], sent: Collection[str], shape: Shape) -> tuple[_Completion, Shape]:
        while True:
            try:
                return self._patiently(request, sent, shape), shape
            except Complaint as complaint:
                if (changed := shape.after(complaint, may_guess=self._shape is None)) is None:
                    raise
                shape = changed

    def _patiently(self, request: Mapping[str, Any], sent: Collection[str], shape: Shape) -> _Completion:
        """Repeats the request for as long as waiting may help."""
        failures = itertools.count(1)
        rate_limits = itertools.count(1)
        pause = 0.0
        while True:
            self._meter.call(wait=max(pause, self._not_before - time.monotonic()))
            try:
                return self._completion(shape.of(request), sent)
            except TryLater as silence:
                self._meter.heard(str(silence))
                if (count := next(failures)) > self._retries:
                    raise
            except Complaint as complaint:
                self._meter.heard(f"{self._host} said: {complaint.shown}.")
                is_limit = complaint.rule is RATE_LIMIT
                if not is_limit and (complaint.rule is not FAILURE or shape.after(complaint, may_guess=False)):
                    raise
                count = next(rate_limits if is_limit else failures)
                if count > (_MOST_RATE_LIMITS if is_limit else self._retries):
                    raise
                if is_limit or complaint.pause is not None:
                    self._hold_back(complaint, _pause(count) if complaint.pause is None else complaint.pause)
                    continue
            pause = _pause(count)

    def _hold_back(self, complaint: Complaint, seconds: float) -> None:
        """Every thread of the run."""
        if seconds > _LONGEST_PAUSE:
            wait = f"asks to wait {seconds / 60:,.0f} minutes"
            raise InputError(f"{self._host} {wait}: {complaint.shown}. Run this again then.") from None
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _completion(self, request: Mapping[str, Any], sent: Collection[str]) -> _Completion:
        status, body, headers = self._post(request)
        error = body if status >= 300 else _error_within(body)
        if status >= 300 or error:
            raise Complaint.of(status if status >= 300 else _status_in(error), error, headers, self._key, sent)
        try:
            usage = body.get("usage") or {}
            for kind, key in (("in", "prompt_tokens"), ("out", "completion_tokens")):
                if usage.get(key) is not None:
                    self._meter.add_tokens(kind, int(usage[key]))
            choices = [dict(choice) for choice in body["choices"] or ()]
        except (ValueError, LookupError, TypeError, AttributeError):
            shown = Complaint.of(status, body, headers, self._key, sent).shown
            # Where completions have come before, the URL is right.
            fault = InputError if self._shape is None else TryLater
            raise fault(f"{self._host} did not reply in OpenAI's chat protocol: {shown}. Check the URL.") from None
        if not choices or choices[0].get("finish_reason") in ("error", "abort"):
            raise TryLater(f"{self._host} did not finish its reply.")
        self._gave_up_waiting = False
        return _Completion(choices[0], int(usage.get("prompt_tokens") or 0))

    def _post(self, request: Mapping[str, Any]) -> tuple[int, Any, Mapping[str, str]]:
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(**request).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIConnectionError as error:
            if "Connect" in type(error.__cause__).__name__:
                raise InputError(f"Cannot reach {self._host}. Check the URL, and that the server runs.") from None
            cause = "did not reply in time" if isinstance(error, openai.APITimeoutError) else "broke off"
            raise TryLater(f"{self._host} {cause}.") from None
        try:
            return response.status_code, json.loads(response.text), response.headers
        except ValueError:
            return response.status_code, response.text, response.headers


def _pause(count: int) -> float:
    return float(_FIRST_PAUSE * 2 ** (count - 1))


def _error_within(body: Any) -> Any:
    """A gateway may have sent the status 200 before the model behind it failed."""
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    parts = [body, *choices[:1]] if isinstance(choices, list) else [body]
    return next((part["error"] for part in parts if isinstance(part, dict) and part.get("error")), None)


def _status_in(error: Any) -> int:
    code = str(error.get("code") if isinstance(error, dict) else "")
    return int(code) if re.fullmatch(r"[45]\d\d", code) else 400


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
