"""What a comparison can measure."""

from collections.abc import Collection

import attrs


@attrs.frozen
class Measure:
    """A curve for each run. One that rises is judged by its end and a t-test, others by their area and Wilcoxon's."""

    title: str
    axis: str
    by_ratio: bool = False
    rises: bool = False

    def suits(self, protocols: Collection[str], has_ratios: bool) -> bool:
        return ("tasks" in protocols) == self.rises and (has_ratios or not self.by_ratio)


MEASURES = {
    "transductive": Measure("Transductive risk", "share of the pool wrong"),
    "inductive": Measure("Inductive risk", "share of test rows wrong"),
    "minimum_cost": Measure("Minimum aggregated cost", "cost at the best stop, in answers", by_ratio=True),
    "cost_at_stop": Measure("Cost at the stop", "cost at the stop, in answers", by_ratio=True),
    "auc": Measure("AUC on test rows", "AUC (%)", rises=True),
}
