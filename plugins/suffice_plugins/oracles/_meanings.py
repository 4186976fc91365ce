"""What a server means when it gives no completion. Servers use one status for unlike things, so the words decide."""

import enum
import re

import attrs


class Meaning(enum.Enum):
    NEVER = "this row can never work"
    LATER = "try later"
    END = "the run cannot go on"


@attrs.frozen
class Rule:
    """`words` are sought in the status, followed by all that the reply says. `cause` and `fix` are for the user."""

    meaning: Meaning
    cause: str
    words: str
    fix: str = ""


TOO_LONG = Rule(
    Meaning.NEVER,
    "were too long",
    r"^413|request too large|^(?!429).*(context.(length|window|limit)|available context|exceed_context"
    r"|model length|too many tokens|number of tokens allowed|max_new_tokens"
    r"|(prompt|input|string|messages?|text) (is |are )?too long)",
)
REFUSED = Rule(
    Meaning.NEVER,
    "were refused",
    r"^4.*(content.(filter|policy|management)|usage polic|(was|been) flagged|prohibited.content)",
)
RATE_LIMIT = Rule(Meaning.LATER, "limits the rate", r"^429")
FAILURE = Rule(Meaning.LATER, "failed", r"^(408|409|5)")
UNKNOWN = Rule(Meaning.LATER, "refused the request", r"")
FORBIDDEN = Rule(Meaning.END, "denies access", r"^403", "Check that the key in OPENAI_API_KEY may use this model.")

# The first that fits counts. A rate limit may speak of quotas and billing too, so those words alone end nothing.
_RULES = (
    Rule(
        Meaning.END,
        "has no credit or quota left",
        r"^402|insufficient.(quota|balance|credit|funds)|credit balance|billing.(error|hard|not)"
        r"|(usage|spend|spending) (limit|cap)|PerDay|\blimit:? 0\b(?!\.\d)",
        "Raise it or wait, and run this again.",
    ),
    Rule(
        Meaning.END,
        "refused the key in OPENAI_API_KEY",
        r"^401|^(?!429)4.*(api.?key|authentication|authorization header)",
        "Set a valid one.",
    ),
    Rule(
        Meaning.END,
        "does not serve this account",
        r"^4.*(FAILED_PRECONDITION|(location|region|territory).{0,20}not supported"
        r"|(account|organi[sz]ation).{0,40}(disabled|deactivated|suspended|not active))",
        "Settle that with the provider.",
    ),
    Rule(
        Meaning.END,
        "does not know the model or the path",
        r"^40[45]|^4.*(model.{0,80}(not.found|does not exist|decommissioned)|(unknown|invalid).model)",
        "Check the model's name, and the URL, which mostly ends in /v1.",
    ),
    Rule(
        Meaning.END,
        "cannot do this with that model",
        r"more system memory|not a multimodal|image(_url| input) is (not|only) supported|not support (image|vision)",
        "Choose another model.",
    ),
    Rule(Meaning.END, "redirects elsewhere", r"^3", "Give the server's own URL."),
    TOO_LONG,
    REFUSED,
    Rule(
        Meaning.NEVER,
        "had an image that the server cannot use",
        r"^4.*((invalid|unsupported|process).(input )?image|image.(parse|exceeds|is too))",
    ),
    FORBIDDEN,
    RATE_LIMIT,
    FAILURE,
    UNKNOWN,
)


def rule_for(status: int, words: str) -> Rule:
    return next(rule for rule in _RULES if re.search(rule.words, f"{status} {words}", re.IGNORECASE))
