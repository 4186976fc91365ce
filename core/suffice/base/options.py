"""The one schema of a job's settings. The keywords, the flags, the page's form, the log and the report all read it."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import attrs

Settings: TypeAlias = Mapping[str, Any]

# The forms that a setting can have, each with the JSON types that a job stores for it.
STORED_AS: dict[str, Any] = {
    "amount": int | float,
    "share": float,
    "portion": int | float,  # a share that may also be none or all
    "count": int,
    "switch": bool,
    "text": str,
    "texts": list,
    "classes": list,
    "matrix": list,  # the true class, the label and the cost of each entry
    "tolerance": int | float | str,
    "price": int | float | str | dict,  # an amount, a column's name, or an amount for each row
    "columns": list | dict,  # their names, or their values for each row
    "table": dict,
    "trust": dict,
}
SHORTCUTS = ("strategy", "features", "model")  # flags that each change one key of the config
# The answers to the page's question "When is it enough?".
GOALS_ON_THE_PAGE = {
    "by_costs": "When another answer no longer pays",
    "by_rate": "When a check shows that few labels are wrong",
}


@attrs.frozen
class Flag:
    """Commands take flags by their `group`."""

    group: str
    metavar: str | None
    help: str
    choices: tuple[str, ...] | None = None


@attrs.frozen
class Question:
    """A field of the page's form, under one of its goals."""

    goal: str
    title: str
    suggestion: str
    hint: str = ""


@attrs.frozen
class Setting:
    form: str
    flag: Flag | None = None
    question: Question | None = None
    title: str | None = None  # in the report
    is_keyword: bool = False  # of `Loop`
    is_goal: bool = False  # a program that gives one of these gives them all
    is_patched: bool = False  # a change names only the entries that change
    bears_on_labels: bool = True


def _setting(form: str, default: Any = None, **facts: Any) -> Any:
    return attrs.field(default=default, metadata={Setting: Setting(form, **facts)})


def _goal(form: str, title: str, flag: Flag, question: Question | None = None) -> Any:
    return _setting(form, flag=flag, question=question, title=title, is_keyword=True, is_goal=True)


@attrs.frozen(kw_only=True, eq=False)
class Options:
    """The settings as a job works with them. `Loop` documents those that are keywords."""

    # What a label is
    classes: Any = _setting(
        "classes",
        is_keyword=True,
        flag=Flag("target", "A,B", "the classes (quote one that has a comma), or a text file with one on each line"),
    )
    tolerance: float | str | None = _setting(
        "tolerance",
        is_keyword=True,
        title="tolerance",
        flag=Flag("target", "AMOUNT", "label numbers, which are wrong when off by more: such as 2.5 or 5%"),
    )

    # When it is enough
    label_cost: Any = _goal(
        "price",
        "label cost",
        Flag("goals", "COST", "what an answer costs: a number or a column"),
        Question("by_costs", "One answer costs", "1", "Your time, in any currency"),
    )
    error_cost: Any = _goal(
        "price",
        "error cost",
        Flag("goals", "COST", "what a wrong label costs: a number or a column"),
        Question("by_costs", "One wrong label costs", "10", "The harm it does, on average"),
    )
    cost_matrix: Any = _setting(
        "matrix",
        is_keyword=True,
        title="cost matrix",
        flag=Flag("goals", "FILE", "a CSV of factors on the error cost: true classes down, given across"),
    )
    max_error_rate: float | None = _goal(
        "share",
        "highest error rate",
        Flag("goals", "SHARE", "ask until an audit shows this share at most, such as 1%"),
        Question("by_rate", "At most this many in 100 may be wrong", "5"),
    )
    max_questions: int | None = _goal("count", "most answers", Flag("goals", "N", "advise stopping after N answers"))
    max_cost: float | None = _goal(
        "amount", "highest cost", Flag("goals", "AMOUNT", "advise stopping before the answers cost more")
    )
    confidence_level: float = _setting(
        "share",
        0.95,
        is_keyword=True,
        title="confidence level",
        flag=Flag("proof", "SHARE", "how sure a bound is (default: 95%)"),
    )

    # The method
    config: Any = _setting("table", is_keyword=True, flag=Flag("method", "NAME", "a preset's name or a TOML file"))
    seed: int = _setting(
        "count",
        0,
        is_keyword=True,
        title="seed",
        flag=Flag("method", "N", "the seed of all random choices (default: 0)"),
    )

    # What is known already
    labels: Any = _setting("table", is_keyword=True)
    label_column: str | None = _setting(
        "text", title="label column", flag=Flag("labels", "COLUMN", "the column with the labels you already have")
    )
    label_column_is: str | None = _setting("text")  # "found" if nobody named it, and "doubted" once a proof is wanted
    guesses: Any = _setting("table", is_keyword=True)
    guess: Any = _setting(
        "texts", title="guesses", flag=Flag("guesses", "COLUMN", "a column of old labels or guesses; may be repeated")
    )
    guess_confidence: Any = _setting(
        "columns", is_keyword=True, flag=Flag("guesses", "COLUMN", "how sure each guess is, such as 0.85 or 85%")
    )
    item_column: str | None = _setting(
        "text", flag=Flag("guesses", "COLUMN", "in a file with one line for each vote: which item it is about")
    )
    by_column: str | None = _setting("text", flag=Flag("guesses", "COLUMN", "in such a file: who gave the vote"))
    votes: Any = None  # those in such a file: a table of row, crowd, member, label and confidence
    guess_runs: int = _setting("count", 0)  # each tells other processes to read an oracle's guesses again
    lost_guesses: Any = _setting("texts")  # the names of those that a job of format 2 did not store

    # Who answers
    fallible: bool = _setting(
        "switch", False, title="answers are votes", flag=Flag("people", None, "in this job, answers are only votes")
    )
    trust: Mapping[str, bool] | None = _setting(
        "trust",
        is_patched=True,
        title="trusted",
        flag=Flag("people", "NAME", "with --fallible: whose answers settle a row; may be repeated"),
    )
    second_opinions: float = _setting(
        "portion",
        0.0,
        title="second opinions",
        flag=Flag("people", "SHARE", "with --fallible: ask a second person about at least this share of the rows"),
    )
    terms: Mapping[str, Mapping[str, Any]] | None = _setting("table", is_patched=True)  # by name: cost and repeats
    owner: str | None = _setting("text")
    labellers: Any = None  # those whom a program brings now; the job stores their terms and trust

    # What people are shown
    instructions: str | None = _setting("text", bears_on_labels=False)
    descriptions: Mapping[str, str] | None = _setting("table", is_patched=True, bears_on_labels=False)  # by class
    keys: Any = _setting("classes", bears_on_labels=False)  # the class on each key; None where one was merged away
    given: Any = _setting("table", is_patched=True, bears_on_labels=False)  # the classes and the matrix as last given

    # How a file is read
    columns: Any = _setting("texts")  # those that make a row what it is
    id_column: str | None = _setting(
        "text", flag=Flag("ids", "COLUMN", "know rows by this column, not by their content")
    )
    kinds: Mapping[str, str] | None = _setting("table", is_patched=True, title="kinds of columns")
    header_row: int | None = _setting("count", flag=Flag("reading", "N", "the row with the column names; 0 for none"))
    delimiter: str | None = _setting(
        "text", flag=Flag("reading", "CHAR", "what separates cells, such as ; or tab, or none")
    )
    decimal: str = _setting("text", ".", flag=Flag("reading", "SIGN", "the decimal sign: . or ,", (".", ",")))
    dates: str | None = _setting(
        "text", flag=Flag("reading", None, "whether the day or the month comes first", ("dmy", "mdy"))
    )
    encoding: str | None = _setting("text", flag=Flag("reading", "NAME", "such as utf-8, cp1251 or utf-16"))
    sheet: str | None = _setting("text", flag=Flag("reading", "NAME", "the sheet of a workbook"))
    code_page: str | None = _setting("text")  # the encoding that was detected at the start, unless it was Unicode
    reader: int | None = _setting("count")  # its edition; a job that has columns and none began with the first
    format_1: Any = _setting("table")  # the settings under which a job of format 1 named its rows

    @staticmethod
    def among(settings: Settings) -> "Options":
        """From a mapping that may hold other things too. None leaves an option at its default."""
        return Options(
            **{name: settings[name] for name in attrs.fields_dict(Options) if settings.get(name) is not None}
        )


SCHEMA: dict[str, Setting] = {
    field.name: field.metadata[Setting] for field in attrs.fields(Options) if Setting in field.metadata
}
GOALS = tuple(name for name, setting in SCHEMA.items() if setting.is_goal)
