"""The one schema of a job's settings. The keywords, the flags, the page's form, the log and the report all read it.

The targets and the goals load on first use, so that a command which needs no setting starts quickly.
"""

from suffice.base.options import GENERAL, Setting, Settings


def schema() -> dict[str, Setting]:
    from suffice.engine.goals import KINDS

    prices = {name: setting for name, setting in GENERAL.items() if setting.is_goal}
    of_goals = {name: setting for kind in KINDS for name, setting in kind.settings.items()}
    return target_settings() | prices | of_goals | GENERAL


def target_settings() -> dict[str, Setting]:
    from suffice.targets import KINDS

    return {name: setting for kind in KINDS for name, setting in kind.settings.items()}


def goal_names() -> list[str]:
    return [name for name, setting in schema().items() if setting.is_goal]


def wants_proof(settings: Settings) -> bool:
    return any(settings.get(name) for name, setting in schema().items() if setting.needs_proof)
