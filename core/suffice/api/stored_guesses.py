"""The guesses that oracles gave into a job."""

import attrs
import numpy as np

from suffice.api.assembly import Assembly
from suffice.engine.memory import Memory
from suffice.engine.votes import Voter, Votes, joined
from suffice.storage.names import Names
from suffice.storage.store import Store
from suffice.targets.base import Label
from suffice.targets.renames import Renames

Replies = dict[int, tuple[Label | None, float | None]]  # by row, the label and the confidence


def stored_guesses(store: Store, names: Names, renames: Renames) -> dict[str, Replies]:
    """By labeller. A reply on a row that has changed since is left out."""
    lines, found = store.lines(kinds=["guess"]), dict[str, Replies]()
    for line, row in zip(lines, names.find(line.row_id or "" for line in lines), strict=True):
        if row is not None and not names.has_changed(line, row):
            found.setdefault(line.labeller, {})[row] = (
                renames.now(line.value, line.id),
                line.signature.get("confidence"),
            )
    return found


def with_guesses(assembly: Assembly, guesses: dict[str, Replies]) -> Assembly:
    pool, votes = assembly.pool, assembly.pool.guesses
    classes = [*pool.target.declared, *assembly.guessed]
    for name, replies in guesses.items():
        meant, code_of = {label: None for label, _ in replies.values() if label is not None}, dict[Label, int]()
        for said in meant:
            if (label := pool.target.guess(said, [*classes, *dict.fromkeys(assembly.brought.values())])) is not None:
                classes += [] if label in classes else [label]
                code_of[said] = classes.index(label)
        # In the order of the rows, so that the order in which the replies came changes nothing.
        if rows := sorted(row for row, (label, _) in replies.items() if label in code_of):
            codes, levels = [code_of[replies[row][0]] for row in rows], [replies[row][1] for row in rows]
            columns = np.array(rows), np.array(codes), np.zeros(len(rows), np.intp), np.array(levels, dtype=float)
            votes = joined(votes, Votes(*columns, (Voter(name, None, True),)))
    if votes is pool.guesses:
        return assembly
    pool = attrs.evolve(pool, guesses=votes, memory=Memory(pool.memory.shared))
    guessed = tuple(classes[len(pool.target.declared) :])
    changed = attrs.evolve(assembly, start=attrs.evolve(assembly.start, pool=pool), guessed=guessed)
    return attrs.evolve(changed, start=attrs.evolve(changed.start, standing=changed.history().standing()))
