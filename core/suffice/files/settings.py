"""A job's settings: those that it has stored, and those that the user gives now."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from suffice.api.labellers import checked_name
from suffice.base.errors import InputError
from suffice.base.progress import remark
from suffice.registry.config import read_config

Settings = Mapping[str, Any]


def merged(stored: Settings, changes: Settings) -> dict[str, Any]:
    _refuse_other_row_ids(stored, changes)
    settings = {**stored, **changes}
    if "kinds" in stored and "kinds" in changes:
        settings["kinds"] = {**stored["kinds"], **changes["kinds"]}
    if "trust" in changes:  # taking trust away by leaving a name out would void an audit unnoticed
        names = [checked_name(name).strip() for name in (*stored.get("trust", ()), *changes["trust"])]
        settings["trust"] = list({name.casefold(): name for name in reversed(names)}.values())[::-1]
        remark(
            *([] if settings.get("fallible") else ["--trust changes nothing without --fallible: everyone is trusted."])
        )
    if "guess" in changes and "guess_confidence" not in changes and changes["guess"] != stored.get("guess"):
        settings["guess_confidence"] = None
    shortcuts = {key: settings.pop(key, None) for key in ("strategy", "features", "model")}
    return settings | {"config": _config(read_config(settings.get("config")), "config" in changes, **shortcuts)}


def for_another_target(settings: Settings, has_labels: bool) -> dict[str, Any]:
    """From classes to numbers or back, with the default method for them."""
    if has_labels:
        raise InputError("This job has labels of the other kind. Start another job with --job, or remove this one.")
    features = {key: value for key, value in (settings.get("config") or {}).items() if key == "features"}
    return {**settings, "config": features} | (
        {"classes": None, "cost_matrix": None} if settings.get("tolerance") else {}
    )


def _refuse_other_row_ids(stored: Settings, changes: Settings) -> None:
    for key, flag in (("id_column", "--id-column"), ("label_column", "--label-column")):
        before, now = stored.get(key), changes.get(key)
        changes_rows = key == "id_column" or now in stored.get("columns", ())
        if "columns" in stored and now is not None and changes_rows and (before or "").casefold() != now.casefold():
            raise InputError(
                f"{flag} would change how the job knows its rows. Leave it out, or start another job with --job."
            )


def _config(
    config: dict[str, Any], is_given_now: bool, strategy: str | None, features: str | None, model: str | None
) -> dict[str, Any]:
    """`strategy`, `features` and `model` each change one key."""
    if strategy:
        if not is_given_now and config.get("utility", {}).get("name") != strategy:
            # As on a new job: the strategy brings the preset that it was made for.
            config = {key: value for key, value in config.items() if key == "features"}
        config["utility"] = strategy
    if features:
        config["features"] = features
    if model:
        table = config.get("features", {})
        if not table:
            raise InputError("--model needs features that use one. Add --features embedding.")
        table = {"name": table} if isinstance(table, str) else table
        config["features"] = {**table, "model": str(Path(model).resolve()) if Path(model).is_dir() else model}
    return config
