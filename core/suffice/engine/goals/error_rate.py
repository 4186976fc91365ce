"""At most so many wrong labels, shown by an audit."""

from typing import Self

from suffice.base.options import Options
from suffice.engine.goals.base import Goal, Moment
from suffice.engine.setup import Setup
from suffice.engine.values import Verdict


class ErrorRate(Goal):
    @classmethod
    def of(cls, options: Options, setup: Setup) -> Self | None:
        return None if options.max_error_rate is None else cls()

    def advise(self, moment: Moment) -> Verdict:
        auditor = moment.auditor
        going_on = f"Go on: at most {auditor.allowed:,} wrong labels are allowed. An audit will follow to show that."
        message = f"You can stop: {auditor.in_words(auditor.bound)}." if auditor.is_met else going_on
        return Verdict(auditor.is_met, "error_rate", message, auditor.bound, auditor.allowed)
