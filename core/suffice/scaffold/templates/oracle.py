"""An oracle for suffice."""

import attrs

import suffice


@attrs.frozen
class Example:
    """The class whose name the row mentions most often."""

    least: int = 1

    def answer(self, question: suffice.Question, meter: suffice.Meter) -> suffice.Vote | None:
        # An oracle that sends a request calls meter.call() before each one.
        text = " ".join(question.cells.values()).casefold()
        counts = {name: text.count(name.casefold()) for name in question.classes}
        best = max(counts, key=counts.__getitem__)
        if counts[best] < self.least:
            meter.no_answer("mentioned no class")
            return None
        return suffice.Vote(best, confidence=counts[best] / sum(counts.values()))


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, oracles={"example": Example})
