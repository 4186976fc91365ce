"""The steps of a job's life, for hypothesis to combine."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from core.histories.processes import Remote
from core.histories.world import TABS, TOLERANCES, World

PROCESSES = [Remote(), Remote()]
# So sure a bound fails by a fault, and not by chance.
LEVEL = 0.99999

tabs, owners_tabs, processes = st.integers(0, len(TABS) - 1), st.integers(0, 1), st.integers(0, 1)
classes, places = st.integers(0, 3), st.integers(0, 59)


class JobMachine(RuleBasedStateMachine):
    world = None
    n_steps = n_bounds = 0

    @initialize(seed=st.integers(0, 99), are_numbers=st.booleans(), rate=st.sampled_from([None, 0.3]))
    def begin(self, seed, are_numbers, rate):
        self.folder = Path(tempfile.mkdtemp())
        config = {"classifier": "kriging" if are_numbers else "logistic", "utility": "random"}
        self.world = World(self.folder, PROCESSES, seed, are_numbers, rate, LEVEL, config=config)
        self.world.work(10)

    def teardown(self):
        if self.world:
            self.world.close()
            shutil.rmtree(self.folder)

    @invariant()
    def all_is_true(self):
        bounds = self.world.check()
        JobMachine.n_steps += 1
        JobMachine.n_bounds += bool(bounds)
        assert all(wrong <= bound for bound, wrong in bounds), bounds

    @rule(tab=tabs)
    def hold(self, tab):
        self.world.look(tab)

    @rule(tab=tabs)
    def answer(self, tab):
        self.world.answer(tab)

    @rule(n=st.integers(1, 15), avoids_hard_rows=st.booleans())
    def work(self, n, avoids_hard_rows):
        self.world.work(n, avoids_hard_rows)

    @rule(tab=tabs)
    def skip(self, tab):
        self.world.skip(tab)

    @rule(tab=tabs)
    def undo(self, tab):
        self.world.undo(tab)

    @rule(tab=tabs)
    def abandon(self, tab):
        self.world.abandon(tab)

    @rule(tab=owners_tabs, place=places)
    def mend(self, tab, place):
        """It saves the row that an earlier step opened, and opens another."""
        self.world.mend()
        self.world.open_review(tab, place)

    @rule(tab=owners_tabs, other=tabs, place=places, review_is_first=st.booleans())
    def race_for_a_row(self, tab, other, place, review_is_first):
        self.world.look(other)
        self.world.open_review(tab, place)
        for step in (self.world.mend, lambda: self.world.answer(other))[:: 1 if review_is_first else -1]:
            step()

    @rule(tab=owners_tabs, first=classes)
    def rename(self, tab, first):
        self.world.rename(tab, first)

    @rule(tab=owners_tabs, first=classes, second=classes)
    def merge(self, tab, first, second):
        self.world.rename(tab, first, second)

    @rule(tab=owners_tabs)
    def undo_rename(self, tab):
        self.world.undo_rename(tab)

    @rule(process=processes, fallible=st.booleans(), clerk=st.booleans())
    def change_trust(self, process, fallible, clerk):
        self.world.trust(process, fallible, clerk)

    @rule(tab=owners_tabs, price=st.sampled_from([0.5, 1.0, 5.0]))
    def change_price(self, tab, price):
        self.world.reprice(tab, price)

    @rule(tab=owners_tabs, tolerance=st.sampled_from(TOLERANCES))
    def change_tolerance(self, tab, tolerance):
        self.world.retolerate(tab, tolerance)

    @rule(process=processes, by=st.sampled_from(["boss", "clerk", "temp"]), n=st.integers(1, 8))
    def send_sheet(self, process, by, n):
        self.world.send_sheet(process, by, n)

    @rule(process=processes, place=places)
    def take_sheet(self, process, place):
        self.world.take_sheet(process, place)

    @rule(process=processes, dialect=st.sampled_from([{}, {"sep": ";", "decimal": ","}, {"float_format": "%.6f"}]))
    def save_again(self, process, dialect):
        self.world.save(shuffled=True, dialect=dialect)
        self.world.restart(process)

    @rule(process=processes, place=places)
    def edit(self, process, place):
        self.world.edit(place)
        self.world.restart(process)

    @rule(tab=owners_tabs, size=st.sampled_from([0, 10, 40]), n=st.integers(0, 30))
    def audit(self, tab, size, n):
        self.world.audit(tab, size)
        self.world.work(n)

    @rule(tab=owners_tabs, first=classes, tolerance=st.sampled_from(TOLERANCES))
    def take_a_premise_away(self, tab, first, tolerance):
        self.world.rename(tab, first, (first + 1) % 4)
        self.world.audit(tab, 30)
        self.world.work(10)
        self.all_is_true()
        self.world.undo_rename(1 - tab)
        self.world.retolerate(1 - tab, tolerance)

    @rule(process=processes, kill=st.booleans())
    def restart(self, process, kill):
        self.world.restart(process, kill)
