"""How many epochs `fit` runs, and at what rate. The defaults were chosen on validation splits."""

from perceptron._data.labels import Floats
from perceptron._model.rule import Rule
from perceptron._training.plan import Plan

RECENT = 0.25  # the share of the rows so far that the logistic rule's average remembers
TOLERANCE = 0.03  # training has stalled when the error falls by less than this share
COOLING = 0.25  # of the rate, from then on
SPAN = 300  # updates, over which the error is summed: fewer would be noise
BUDGET = 10_000  # updates, within which small data may have more epochs than...
USUAL_EPOCHS = 6
MAX_EPOCHS = 1000


def fit_rule(rule: Rule, seed: int, totals: Floats) -> Rule:
    """The logistic rule for a fit. The rarer all classes but one are, the gentler its rate."""
    rate = min(3 - 2 * float(totals.max() / (totals.sum() or 1)), 2.0)
    recent = 0.0 if rule.window else RECENT
    return rule._replace(
        scale=rule.scale or 1.0, seed=seed, recent=recent, rate=rate, floor=rate / 4
    )


class Schedule:
    """Read `rate` before each epoch, and `report` after it, until `done`."""

    def __init__(self, plan: Plan, rule: Rule, n_rows: int) -> None:
        self.logistic, self.fixed = rule.margin is None, plan.max_iter is not None
        under_a_margin = max(10, min(MAX_EPOCHS, -(-50_000 // n_rows)))
        self.limit = plan.max_iter or (MAX_EPOCHS if self.logistic else under_a_margin)
        self.rate, self.done, self.stalled = rule.rate, False, False
        self.n_epochs = self.n_updates = 0
        self.span = (0, 0, 0.0)  # its epochs, updates and errors so far
        self.last_error = float("inf")  # of an epoch of the span before

    @property
    def expected(self) -> int:
        """How many epochs there will be, as it now looks."""
        open_ended = self.logistic and not self.fixed
        return min(self.limit, max(USUAL_EPOCHS, 2 * self.n_epochs)) if open_ended else self.limit

    def report(self, updates: int, errors: float) -> None:
        """One more epoch is done."""
        self.n_epochs += 1
        self.n_updates += updates
        if self.logistic and not self.stalled:
            self._watch(self.span[0] + 1, self.span[1] + updates, self.span[2] + errors)
        self.done = self.n_epochs >= self.limit or not (updates or self.logistic)

    def _watch(self, epochs: int, updates: int, errors: float) -> None:
        self.span, left = (epochs, updates, errors), self.limit - self.n_epochs
        if updates >= SPAN or epochs >= max(self.n_epochs // 2, 20):
            self.stalled = errors / epochs > (1 - TOLERANCE) * self.last_error
            self.span, self.last_error = (0, 0, 0.0), errors / epochs
        if self.stalled:
            self.rate, left = COOLING * self.rate, epochs
        elif self.n_updates >= BUDGET:
            left = max(USUAL_EPOCHS - self.n_epochs, 0)
        if not self.fixed:
            self.limit = min(self.limit, self.n_epochs + left)
