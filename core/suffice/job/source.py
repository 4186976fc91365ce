"""Opens a stored job and changes its settings, in one way for files and for programs."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import attrs

from suffice.base.errors import ConflictError, listing
from suffice.base.options import Settings
from suffice.job.assembly import Assembly
from suffice.schema import schema
from suffice.storage.identity import Identity
from suffice.storage.opening import is_job, open_store
from suffice.storage.settled import Settled, settled_in
from suffice.storage.store import LogEntry, Store


@attrs.frozen(eq=False)
class Opened:
    """The rows under one version of the settings. `origin` is whatever the source made them from."""

    settled: Settled
    assembly: Assembly
    identity: Identity
    origin: Any = None


class Source(Protocol):
    """Where a job's rows come from. `earlier` has work that need not be done again."""

    def opened(self, settled: Settled, earlier: Opened | None) -> Opened:
        """It raises if the settings do not work."""

    def tried(self, given: Any, settled: Settled, earlier: Opened | None) -> tuple[dict[str, Any], Opened]:
        """The changes to store for what is given now, and the rows under them."""


def open_stored(path: Path, source: Source, given: Any) -> tuple[Store, Opened]:
    """Only settings that work reach the job, or make one."""
    with contextlib.ExitStack() as on_failure:
        stores: list[Store] = []

        def store() -> Store:
            if not stores:
                stores.append(on_failure.enter_context(contextlib.closing(open_store(path))))
            return stores[0]

        opened = change_settings(store, settled_in(store()) if is_job(path) else Settled(), source, given, None)
        on_failure.pop_all()
        return store(), opened


def change_settings(
    store: Callable[[], Store],
    settled: Settled,
    source: Source,
    given: Any,
    earlier: Opened | None,
    client: str | None = None,
    seen: int | None = None,
) -> Opened:
    """`seen` is where the log stood for the author. If nothing changes, nothing is written."""
    while True:
        changes, opened = source.tried(given, settled, earlier)
        changes = settled.news(changes)
        if seen is not None:
            refuse_if_changed(settled, list(changes), seen, client)
        if not changes or store().database.is_read_only:
            return attrs.evolve(opened, settled=settled.after(changes) if changes else settled)
        with store().database.writing():
            if (latest := settled_in(store())).event_id == settled.event_id:
                store().append([LogEntry("setting", value=changes, client=client)])
                return attrs.evolve(opened, settled=settled_in(store()))
        settled = latest
        earlier = opened


def refuse_if_changed(settled: Settled, names: list[str], seen: int, client: str | None) -> None:
    if changed := settled.changed_by_others([name for name in names if name != "keys"], seen, client):
        titles = listing(schema()[name].title or name.replace("_", " ") for name in changed)
        raise ConflictError(f"Someone has changed the {titles} meanwhile. Look at what is there now, and try again.")


def decisive(settings: Settings) -> dict[str, Any]:
    """Those that the labels depend on."""
    declared = schema()
    return {name: value for name, value in settings.items() if declared[name].bears_on_labels}
