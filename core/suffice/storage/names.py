"""Joins the ids that a job has stored to the rows that the data has now."""

import functools
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from suffice.storage.identity import PREVIEW_COLUMNS, PREVIEW_LENGTH, FormerIds, Identity
from suffice.storage.row_ids import FORMAT_1, IdIndex
from suffice.storage.snapshots import Lookalikes, Snapshot
from suffice.storage.store import Line, Store


class Names:
    """A row keeps the id under which the job first met it, also when its cells would now give another."""

    def __init__(self, store: Store, identity: Identity) -> None:
        self._store, self._identity = store, identity
        stored, previews = store.snapshots(), store.named_rows()
        self._had_snapshot, self._snapshots = set(stored), dict[int, list[str]]()
        names = list(dict.fromkeys([*previews, *(name for name in stored if not name.startswith("audit"))]))
        self._row_of = self._by_id(names)
        self._find_lookalikes([name for name in names if name not in self._row_of], stored, previews)
        self._name_of = {self._row_of[name]: name for name in reversed(names) if name in self._row_of}
        store.keep_if_possible(self.snapshots(self._name_of))

    def of(self, row: int) -> str:
        return self._name_of.get(row) or self._identity.index.of(row)

    def find(self, ids: Iterable[str]) -> list[int | None]:
        ids = list(ids)
        found = self._by_id([each for each in ids if each not in self._row_of])
        return [self._row_of.get(each, found.get(each)) for each in ids]

    def has_changed(self, answer: Line, row: int) -> bool:
        """Whether a row that is known by its id column was edited after this answer."""
        if self._identity.id_column is None or answer.content == f"{self._identity.contents[row]:016x}":
            return False
        former = self.former if (answer.row_id or "").startswith(FORMAT_1) else None
        return former is None or answer.content not in [f"{each:016x}" for each in former.contents[former.rows == row]]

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

    @functools.cached_property
    def former(self) -> FormerIds | None:
        return self._identity.former()

    @functools.cached_property
    def former_index(self) -> IdIndex | None:
        return None if self.former is None else IdIndex(FORMAT_1, self.former.ids, self.former.rows)

    def _by_id(self, ids: list[str]) -> dict[str, int]:
        if not ids:
            return {}
        found = self._identity.index.find(ids)
        if any(each.startswith(FORMAT_1) for each in ids) and self.former_index is not None:
            found |= self.former_index.find(ids)
        return found

    def _find_lookalikes(
        self, lost: list[str], stored: Mapping[str, list[str]], previews: Mapping[str, str | None]
    ) -> None:
        lookalikes, taken = self._identity.lookalikes, set(self._row_of.values())
        if lookalikes is None:
            return
        for name in lost:
            with self._store.explaining_damage():
                snapshot = Snapshot.loaded(stored[name]) if name in stored else self._from_preview(previews[name])
            if snapshot is not None and (row := lookalikes.find(snapshot, taken)) is not None:
                self._row_of[name] = row
                taken.add(row)

    def _from_preview(self, preview: str | None) -> Snapshot | None:
        """Format 1 has no snapshots, but the preview of a short row holds all of it."""
        identity, texts = self._identity, (preview or "").split(", ")
        is_whole = (
            preview and len(preview) < PREVIEW_LENGTH and len(texts) == identity.cells.shape[1] <= PREVIEW_COLUMNS
        )
        if not is_whole or identity.lookalikes is None:
            return None
        cells = pd.DataFrame([texts], columns=identity.cells.columns, dtype=object)[identity.lookalikes.names]
        return Lookalikes(cells, cells).snapshots([0])[0]
