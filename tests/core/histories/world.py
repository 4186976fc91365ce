"""One job, two processes, several tabs and a hidden truth. The world keeps its own account of what must be true."""

import contextlib
import itertools

import attrs
import numpy as np
import pandas as pd

from core.histories.processes import Refused

# The process that serves each tab, and who sits there. None is the owner.
TABS = [(0, None), (1, None), (0, "clerk"), (1, "temp"), (1, "clerk")]
CLASSES = ["ash", "birch", "cedar", "elm"]
TOLERANCES = [0.5, "1.125", 3.0, "20%"]
OUTDATED = "has changed since it was read"


@attrs.define
class Step:
    """`meant` is a number, the place of a class among the first ones, or None for a skip."""

    row: str
    by: str
    meant: object
    client: object


@attrs.define
class Seen:
    """A row as someone saw it, with the answer that they would give."""

    id: str
    row: str
    text: str
    meant: object
    event: int
    n_steps: int
    seen: int = 0


class World:
    def __init__(self, folder, processes, seed, are_numbers, rate, level, n_rows=60, config=None):
        rng = self.rng = np.random.default_rng(seed)
        self.folder, self.processes, self.path, self.are_numbers = folder, processes, folder / "rows.csv", are_numbers
        kinds, noise = np.arange(n_rows) % 4, rng.normal(size=n_rows)
        x = 3 * kinds + 0.8 * noise
        self.table = pd.DataFrame({"name": [f"p{row}" for row in range(n_rows)], "x": x, "y": rng.normal(size=n_rows)})
        self.table = self.table.round(4)
        self.truth = dict(zip(self.table["name"], (10 + 3 * kinds if are_numbers else kinds).tolist(), strict=True))
        self.hard = set(self.table["name"][np.abs(noise) > 1.5])  # the model errs on just these
        self.names, self.merged_into, self.renames = list(CLASSES), {}, []
        self.steps, self.shown, self.sheets, self.counter = [], {}, [], itertools.count()
        self.reviewed, self.idle = None, set()
        self.tolerance, self.price = TOLERANCES[1], 1.0
        self.rows_of, self.dialect, self.premises = {}, {}, {}
        self.n_saves, self.saves_seen = 0, {}
        self.save()
        target = {"tolerance": self.tolerance} if are_numbers else {"classes": CLASSES}
        settings = {"kinds": {"name": "ignored"}, "owner": "boss", "confidence_level": level, "seed": seed, **target}
        settings |= {"max_error_rate": rate, "label_cost": self.price, "error_cost": 1.5, "config": config or {}}
        self.restart(0, settings=settings)
        self.restart(1)

    def close(self):
        for process in self.processes:
            process.call("stop")

    # What people know

    def _class_of(self, first):
        return self._class_of(self.merged_into[first]) if first in self.merged_into else first

    def meaning(self, row):
        truth = self.truth[row.rstrip("+")]
        return truth if self.are_numbers else self._class_of(truth)

    def label(self, meant):
        return meant if self.are_numbers or meant is None else self.names[self._class_of(meant)]

    def _seen(self, shown, event, seen=0):
        row = next(cell["text"] for cell in shown["cells"] if cell["name"] == "name")
        meant = self.meaning(row)
        return Seen(shown["id"], row, str(self.label(meant)), meant, event, len(self.steps), seen)

    def _act(self, tab, action, **body):
        process, colleague = TABS[tab]
        return self.processes[process].call("act", action, f"t{tab}", colleague, **body)

    def _in_force(self, process):
        return [step for step in self.steps if step and step.row in self.rows_of[process]]

    # Steps

    def look(self, tab):
        """The tab takes a row, and holds it until it deals with it."""
        process, colleague = TABS[tab]
        view = self.processes[process].call("view", f"t{tab}", colleague)
        self.shown[tab] = view["row"] and self._seen(view["row"], view["event"])
        return view

    def answer(self, tab, action="answer"):
        if not self.shown.get(tab):
            self.look(tab)
        if seen := self.shown.pop(tab):
            self._write(tab, action, seen, may_replace=())

    def skip(self, tab):
        self.answer(tab, "skip")

    def work(self, n, avoids_hard_rows=False):
        """Those who are not idle answer in turns. Some walk away from a hard row, and leave it held."""
        for tab in itertools.islice(itertools.cycle(range(len(TABS))), n):
            if tab not in self.idle:
                self.look(tab)
                if not (avoids_hard_rows and self.shown[tab] and self.shown[tab].row in self.hard):
                    self.answer(tab)
                elif self.rng.random() < 0.3:
                    self.skip(tab)

    def abandon(self, tab):
        self.look(tab)
        self.idle ^= {tab}

    def open_review(self, tab, place):
        """Mostly on a row that some tab shows, since that is where people get in each other's way."""
        with contextlib.suppress(Refused):
            self.look(tab)
            page = self._act(tab, "review", order="file")
            if page["lines"]:
                held = {each.id for each in self.shown.values() if each}
                lines = [line for line in page["lines"] if line["id"] in held and place % 3] or page["lines"]
                line = lines[place % len(lines)]
                self.reviewed = tab, self._seen(line, page["event"], line["seen"])

    def mend(self):
        if self.reviewed:
            (tab, seen), self.reviewed = self.reviewed, None
            self._write(tab, "mend", seen, may_replace=self.steps[: seen.n_steps])

    def _write(self, tab, action, seen, may_replace):
        process, by = TABS[tab][0], TABS[tab][1] or "boss"
        trusted = self.processes[process].call("trusted")
        rivals = [
            step
            for step in self._in_force(process)
            if step.row == seen.row and step.meant is not None
            if (trusted[step.by] if trusted[by] else step.by == by)
        ]
        is_unseen = rivals and rivals[-1].client != tab and not any(rivals[-1] is each for each in may_replace)
        try:
            insist = self.are_numbers
            self._act(tab, action, row=seen.id, label=seen.text, seen=seen.seen, named_at=seen.event, insist=insist)
        except Refused as refusal:
            is_gone = refusal.args[0] == "RefusedError" or seen.row not in self.rows_of[process]
            assert is_gone or (refusal.args[0] == "ConflictError" and rivals), refusal
            return
        assert not is_unseen, f"{by} replaced {rivals[-1]} without having seen it"
        self.steps.append(Step(seen.row, by, None if action == "skip" else seen.meant, tab))
        if self.shown.get(tab) and self.shown[tab].row == seen.row:
            del self.shown[tab]

    def undo(self, tab):
        own = [step for step in self._in_force(TABS[tab][0]) if step.client == tab]
        try:
            self._act(tab, "undo")
        except Refused as refusal:
            assert not own or refusal.args[0] == "ConflictError", refusal
            return
        self.steps = [None if step is own[-1] else step for step in self.steps]
        self.shown.pop(tab, None)

    def rename(self, tab, first, second=None):
        """Into another class, or to a name that is free, which may be one that another class has had."""
        old, present = self._class_of(first), {self.label(each) for each in range(4)}
        if self.are_numbers or (second is not None and (self._class_of(second) == old or len(present) < 3)):
            return
        new = next(name for name in (*CLASSES, "fir") if name not in present) if second is None else self.label(second)
        self._act(tab, "rename", old=self.names[old], new=new)
        self.renames.append((list(self.names), dict(self.merged_into)))
        if second is None:
            self.names[old] = new
        else:
            self.merged_into[old] = self._class_of(second)

    def undo_rename(self, tab):
        if self.renames:
            self._act(tab, "undo-rename")
            self.names, self.merged_into = self.renames.pop()

    def trust(self, process, fallible, clerk):
        self.processes[process].call("configure", {"fallible": fallible, "trust": {"boss": True, "clerk": clerk}})

    def reprice(self, tab, price):
        spent = self.processes[TABS[tab][0]].call("facts")["spent"]
        self._act(tab, "settings", label_cost=price)
        assert self.processes[TABS[tab][0]].call("facts")["spent"] == spent, "a new price changed what was spent"
        self.price = price

    def retolerate(self, tab, tolerance):
        if self.are_numbers:
            self._act(tab, "settings", tolerance=str(tolerance))
            self.tolerance = tolerance

    def send_sheet(self, process, by, n):
        path = self.folder / f"sheet-{next(self.counter)}.csv"
        with self._unless_outdated():
            self.processes[process].call("write_sheet", path, n, by)
        if path.exists():
            sheet = pd.read_csv(path, dtype=str, sep=None, engine="python", encoding="utf-8-sig")
            meant = {row: self.meaning(row) for row in sheet["name"]}
            sheet.assign(suffice_label=[self.label(each) for each in meant.values()]).to_csv(path, index=False)
            self.sheets.append((path, by, meant))

    def take_sheet(self, process, place):
        if not self.sheets:
            return
        path, by, meant = self.sheets[place % len(self.sheets)]
        call, before = self.processes[process].call, len(self._in_force(process))
        try:
            taken = call("take_sheet", path)
        except Refused as refusal:
            assert not meant.keys() <= self.rows_of[process] or any(
                each in refusal.args[1] for each in (OUTDATED, "may mean")
            ), refusal
            return
        new = call("steps")[before:]
        assert len(new) == taken.new + len(taken.overruled)
        assert len(meant) == len(new) + taken.unchanged + len(taken.outdated) + len(taken.clashing)
        self.steps += [Step(row, by, meant[row], path) for row, _, _ in new]
        with self._unless_outdated():
            call("take_sheet", path)  # a second time changes nothing, which the next check shows

    @contextlib.contextmanager
    def _unless_outdated(self):
        try:
            yield
        except Refused as refusal:
            assert OUTDATED in refusal.args[1], refusal

    def audit(self, tab, size):
        with contextlib.suppress(Refused):
            self._act(tab, "audit", size=size)

    def save(self, shuffled=False, dialect=None):
        self.dialect = self.dialect if dialect is None else dialect
        self.table = self.table.sample(frac=1, random_state=self.rng) if shuffled else self.table
        self.table.to_csv(self.path, index=False, **self.dialect)
        self.n_saves += 1

    def edit(self, place):
        """The row becomes another. A process that is running keeps the file that it has read."""
        label = self.table.index[place % len(self.table)]
        self.table.loc[label, ["name", "y"]] = [f"{self.table.loc[label, 'name']}+", round(self.rng.normal(), 4)]
        self.save()

    def restart(self, process, kill=False, settings=None):
        self.processes[process].call("kill" if kill else "stop")
        self.processes[process].call("start", self.path, settings or {})
        self.rows_of[process] = set(self.table["name"])
        self.saves_seen[process] = self.n_saves

    # What must be true

    def check(self):
        """Returns each bound that is shown, with the true number of wrong labels."""
        glances = [process.call("glance") for process in self.processes]
        for process in (0, 1, 0, 1):  # either may start an audit, which the other must then read
            if error := self.processes[process].call("catch_up"):
                assert OUTDATED in error and self.saves_seen[process] < self.n_saves, error
                self.restart(process)
        seen = [process.call("facts") for process in self.processes]
        for process, facts in enumerate(seen):
            self._check_answers(process, facts)
            self._check_premises(facts)
            assert facts["shown"] in (facts["words"], facts["count"], None)
            audit, bound = glances[process]
            assert facts["words"] or not bound or audit != facts["audit"], "the page showed a bound that had lapsed"
            if "at most" in facts["message"] and facts["message"].startswith("You can stop"):
                assert f"at most {facts['bound']} wrong" in facts["message"]
            assert facts["settings"]["label_cost"] == self.price
            assert facts["classes"] == (set() if self.are_numbers else {self.label(each) for each in range(4)})
        assert (seen[0]["settings"], seen[0]["trusted"]) == (seen[1]["settings"], seen[1]["trusted"])
        if self.rows_of[0] == self.rows_of[1]:
            assert (seen[0]["spent"], bool(seen[0]["words"])) == (seen[1]["spent"], bool(seen[1]["words"]))
        return [(facts["bound"], self._wrong(facts["export"])) for facts in seen if facts["words"]]

    def _check_answers(self, process, facts):
        steps = self._in_force(process)
        assert facts["steps"] == [(step.row, step.by, self.label(step.meant)) for step in steps]
        known = {
            step.row: self.label(step.meant) for step in steps if facts["trusted"][step.by] if step.meant is not None
        }
        assert facts["export"].query("suffice_source == 'given'")["suffice_label"].to_dict() == known

    def _check_premises(self, facts):
        """Those of an audit are what held when it was first seen."""
        tolerance, merges = self.premises.setdefault(facts["audit"], (self.tolerance, dict(self.merged_into)))
        if facts["words"]:
            assert tolerance == self.tolerance and merges.items() <= self.merged_into.items()

    def _wrong(self, export):
        labels = export.query("suffice_source != 'given'")["suffice_label"]
        truth = np.array([self.label(self.meaning(row)) for row in labels.index])
        if not self.are_numbers:
            return int((labels.to_numpy() != truth).sum())
        allowed = truth * 0.2 if self.tolerance == "20%" else float(self.tolerance)
        return int((~(np.abs(labels.to_numpy(dtype=float) - truth) <= allowed + 1e-6)).sum())
