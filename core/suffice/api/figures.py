"""Works out a job's figures."""

import numpy as np

from suffice.api.listing import Listing
from suffice.base.figures import Figures
from suffice.engine.engine import Engine
from suffice.engine.missed import missed_classes


def figures_of(engine: Engine, listing: Listing, is_refitted: bool) -> Figures:
    state, auditor, outcome = engine.state, engine.auditor, listing.outcome
    n_different = len(np.unique(np.r_[state.answers, state.votes.answers]))
    has_estimate = n_different > 1
    # Without the refit, the labels are not those of the export, unless they are frozen.
    has_bound = auditor.progress != "none" and (is_refitted or auditor.keeps_frozen_labels)
    model = state.refitted if is_refitted else state
    return Figures(
        event_id=listing.event_id,
        n_rows=state.n_rows,
        n_known=int(outcome.known.sum()),
        has_evidence=n_different > 0,
        estimated_errors=outcome.estimated_errors if has_estimate else None,
        error_interval=outcome.error_interval if has_estimate else None,
        error_cost=outcome.error_cost if has_estimate else None,
        audit=auditor.progress,
        n_checked=auditor.found.checked if auditor.found else 0,
        bound=auditor.in_words(outcome.error_bound or 0) if has_bound else None,
        outlasts_answers=auditor.is_running or auditor.is_met,
        changes=listing.changes(),
        n_disputed=int(listing.is_disputed.sum()),
        missed=missed_classes(model, auditor, outcome.codes, engine.pool.target) if has_estimate else (),
    )
