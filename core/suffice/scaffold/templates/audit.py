"""An audit policy for suffice."""

import attrs

import suffice


@attrs.frozen
class Example:
    """Audit once the model expects few enough errors, and give up when the sample shows too many."""

    share: float = 0.5

    def is_due(self, state: suffice.State, audit: suffice.AuditStatus) -> bool:
        expected = (1 - state.probabilities()[state.unsettled].max(axis=1)).sum()
        has_learned = len(state.labelled) > 20 + audit.labels_before + audit.sampled
        return bool(has_learned and expected < self.share * audit.allowed)

    def is_hopeless(self, state: suffice.State, audit: suffice.AuditStatus) -> bool:
        return audit.wrong >= 3 and audit.wrong / audit.sampled * audit.frozen > audit.allowed


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, audits={"example": Example})
