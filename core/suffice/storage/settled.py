"""A job's settings, as they follow from its log."""

import bisect
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import attrs

from suffice.base.names import spelt_as
from suffice.base.options import Settings
from suffice.schema import schema
from suffice.storage.class_settings import after_rename, after_undo
from suffice.storage.store import BEFORE_THE_LOG, LogEntry, Store
from suffice.targets.classes.renames import Rename, Renames

_BY_PERSON = ("trust", "terms")


@attrs.frozen(eq=False)
class Version:
    """The settings from one event on. `changed` are those that the event was about."""

    event_id: int
    settings: Settings
    changed: Sequence[str] = ()
    client: str | None = None


@attrs.frozen(eq=False)
class Settled:
    """Classes stand under the names that they had at each version's time."""

    versions: tuple[Version, ...] = (Version(BEFORE_THE_LOG, {}),)
    renames: Renames = Renames()
    event_id: int = BEFORE_THE_LOG  # the last that it has read
    has_labels: bool = False  # as of its reading

    @property
    def settings(self) -> Settings:
        return self.versions[-1].settings

    def since(self, event_id: int) -> tuple[Version, ...]:
        """The version at an event, and the later ones."""
        return self.versions[bisect.bisect_right(self.versions, event_id, key=lambda each: each.event_id) - 1 :]

    def at(self, event_id: int) -> Settings:
        return self.since(event_id)[0].settings

    def after(self, changes: Settings) -> "Settled":
        """As it would be if they were stored."""
        version = Version(sys.maxsize, patched(self.settings, changes), list(changes))
        return attrs.evolve(self, versions=(*self.versions, version))

    def news(self, changes: Settings) -> dict[str, Any]:
        """Those that change anything."""
        later = patched(self.settings, changes)
        return {name: value for name, value in changes.items() if later.get(name) != self.settings.get(name)}

    def changed_by_others(self, names: Iterable[str], seen: int, client: str | None) -> list[str]:
        later = [each for each in self.versions if each.event_id > seen and (client is None or each.client != client)]
        return [name for name in names if any(name in each.changed for each in later)]

    @property
    def first_owner(self) -> str:
        return next((str(each.settings["owner"]) for each in self.versions if each.settings.get("owner")), "")

    def author(self, line: LogEntry) -> str:
        """Only the owner could use the page without a name, so what counted as right there stays theirs.

        Votes without a name may be anyone's. A migrated job keeps its authors for as long as all are trusted.
        """
        if line.labeller or not (line.client or "").startswith("page") or not trusts(self.at(line.id), ""):
            return line.labeller
        return "" if self.at(0).get("owner") and trusts(self.settings, "") else self.first_owner

    def first_price(self, labeller: str, event_id: int) -> float | None:
        """For an answer that bears none: the job's first price from then on, unless that is one for each row."""
        for version in self.since(event_id):
            terms = version.settings.get("terms") or {}
            own = terms.get(spelt_as(labeller, terms), {}).get("cost")
            if price := own or version.settings.get("label_cost"):
                return float(price) if isinstance(price, int | float) else None
        return None


def trusts(settings: Settings, name: str) -> bool:
    trust = settings.get("trust") or {}
    return bool(trust.get(spelt_as(name, trust), not settings.get("fallible")))


def patched(settings: Settings, changes: Settings) -> dict[str, Any]:
    """None drops a setting, or an entry of one."""
    result = dict(settings)
    declared = schema()
    for name, value in changes.items():
        if value is not None and declared[name].is_patched:
            entries = settings.get(name) or {}
            spelt = {spelt_as(key, entries) if name in _BY_PERSON else key: each for key, each in value.items()}
            value = {key: each for key, each in (entries | spelt).items() if each is not None} or None
        result[name] = value
    return {name: value for name, value in result.items() if value is not None}


def settled_in(store: Store) -> Settled:
    lines = store.lines(kinds=("setting", "rename", "undo"))
    with store.explaining_damage():
        return attrs.evolve(_folded(lines), has_labels=store.has_events("answer", "guess", "freeze"))


def _folded(lines: Sequence[LogEntry]) -> Settled:
    versions = [Version(BEFORE_THE_LOG, {})]
    renames: dict[int, Rename] = {}
    before: dict[int, Settings] = {}
    for line in lines:
        settings = versions[-1].settings
        if line.kind == "setting":
            versions.append(Version(line.id, patched(settings, line.value), list(line.value), line.client))
            continue
        if line.kind == "rename":
            renames[line.id] = Rename(line.id, line.value["old"], line.value["new"], tuple(line.value["classes"]))
            before[line.id] = settings
            changes = after_rename(settings, renames[line.id])
        elif line.value in renames:
            renames[line.value] = attrs.evolve(renames[line.value], undone_by=line.id)
            changes = after_undo(settings, renames[line.value], before[line.value])
        else:
            continue
        replaced = patched({name: value for name, value in settings.items() if name not in changes}, changes)
        versions.append(Version(line.id, replaced, list(changes), line.client))
    return Settled(tuple(versions), Renames(tuple(renames.values())), versions[-1].event_id)
