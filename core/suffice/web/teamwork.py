"""Who the owner is, whether answers are double-checked, and whose are final."""

from collections.abc import Mapping
from typing import Any

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.team.invitations import Colleagues


def arrangement(job: FileJob, team: Colleagues) -> dict[str, Any]:
    with job.reading():
        settings = job.settings
        names = dict.fromkeys([job.owner, *map(job.labeller, team.invitations.names), *job.labellers])
        return {
            "event": job.last_event,
            "owner": job.owner,
            "fallible": bool(settings.get("fallible")),
            "second_opinions": settings.get("second_opinions", 0),
            "trust": [(name, job.roster.terms(name).trusted) for name in names if name],
        }


def changes_for(job: FileJob, team: Colleagues, given: Mapping[str, Any]) -> dict[str, Any]:
    """The page changes one thing at a time."""
    match given:
        case {"owner": str(name)}:
            return _naming(job, team, name)
        case {"fallible": True} if not job.owner:
            raise InputError("Give your own name first, so that your answers can be told from the others.")
        case {"fallible": True} if job.owner not in map(job.labeller, job.settings.get("trust", ())):
            return {"fallible": True, "trust": {job.owner: True}}
        case {"fallible": bool(is_on)}:
            return {"fallible": is_on}
        case {"person": str(name), "is_final": bool(is_final)}:
            return {"trust": {job.labeller(name): is_final}}
        case {"second_opinions": int(share) | float(share)} if 0 <= share <= 1:
            return {"second_opinions": float(share) or None}
        case {"second_opinions": _}:
            raise InputError("The share of rows with a second opinion must be from 0 to 100%.")
    raise InputError("The page asked for no change. Reload it.")


def _naming(job: FileJob, team: Colleagues, typed: str) -> dict[str, Any]:
    if not typed.strip():
        raise InputError("Type your name.")
    name = job.labeller(typed)
    if name in map(job.labeller, team.invitations.names):
        raise InputError(f"{name} is a colleague with a link. Choose a name of your own.")
    # Under a new name the owner is the same person.
    was_final = job.owner and job.settings.get("fallible") and job.roster.terms(job.owner).trusted
    is_new = name not in job.labellers
    return {"owner": name} | ({"trust": {name: True}} if was_final and is_new else {})
