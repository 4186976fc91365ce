"""Joins the ids that a job has stored to the rows that the data has now."""

from collections.abc import Iterable, Mapping, Sequence

from suffice.storage.identity import Identity
from suffice.storage.snapshots import Snapshot
from suffice.storage.store import LogEntry, Store


class RowIds:
    """A row keeps the id under which the job first met it, also when its cells would now give another."""

    def __init__(self, store: Store, identity: Identity) -> None:
        self._store = store
        self._identity = identity
        self._aliases = store.aliases()
        stored = store.snapshots()
        self._had_snapshot = set(stored)
        self._snapshots = dict[int, list[str]]()
        names = list(dict.fromkeys([*store.named_rows(), *(name for name in stored if not name.startswith("audit"))]))
        self._row_of = self._by_id(names)
        self._name_of = dict[int, str]()
        self._find_lookalikes([name for name in names if name not in self._row_of], stored)
        self._name_of = {self._row_of[name]: name for name in reversed(names) if name in self._row_of}
        self._unknown = set(names) - self._row_of.keys()
        store.keep_if_possible(self.snapshots(self._name_of))

    def of(self, row: int) -> str:
        return self._name_of.get(row) or self._identity.index.of(row)

    def find(self, ids: Iterable[str]) -> list[int | None]:
        ids = [self._aliases.get(each, each) for each in ids]
        new = [each for each in ids if each and each not in self._row_of]
        found = self._by_id(new)
        # Another process may have read the file after a spreadsheet saved it, or before, and so have other ids.
        if strangers := [each for each in new if each not in found and each not in self._unknown]:
            self._unknown.update(strangers)
            self._find_lookalikes(strangers, self._store.snapshots())
        return [self._row_of.get(each, found.get(each)) for each in ids]

    def has_changed(self, answer: LogEntry, row: int) -> bool:
        """Whether a row that is known by its id column was edited after this answer."""
        return self._identity.id_column is not None and answer.content != f"{self._identity.contents[row]:016x}"

    def snapshots(self, rows: Iterable[int]) -> dict[str, list[str]]:
        """What the job must store to find these rows again, as far as it did not have it when it was opened."""
        rows = [row for row in rows if self.of(row) not in self._had_snapshot]
        self.prepare(rows)
        return {self.of(row): self._snapshots[row] for row in rows if row in self._snapshots}

    def prepare(self, rows: Sequence[int], soon: Sequence[int] = ()) -> None:
        """If any of the rows lacks its snapshot, take those needed `soon` too, since many take as long as one."""
        lookalikes = self._identity.lookalikes
        if lookalikes is not None and any(row not in self._snapshots for row in rows):
            new = [row for row in (*rows, *soon) if row not in self._snapshots]
            self._snapshots |= {row: each.stored() for row, each in zip(new, lookalikes.snapshots(new), strict=True)}

    def _by_id(self, ids: list[str]) -> dict[str, int]:
        return self._identity.find(ids) if ids else {}

    def _find_lookalikes(self, lost: list[str], stored: Mapping[str, list[str]]) -> None:
        lookalikes = self._identity.lookalikes
        taken = set(self._row_of.values())
        if lookalikes is None:
            return
        for name in (name for name in lost if name in stored):
            with self._store.explaining_damage():
                snapshot = Snapshot.loaded(stored[name])
            if (row := lookalikes.find(snapshot, taken)) is not None:
                self._row_of[name] = row
                self._name_of.setdefault(row, name)
                taken.add(row)
