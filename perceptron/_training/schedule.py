"""How many epochs `fit` runs, and at what rate. The defaults were chosen on validation splits."""

from perceptron._data.labels import Floats
from perceptron._model.rule import Rule
from perceptron._training.plan import Plan

RECENT = 0.4  # the share of the rows so far that the logistic rule's average remembers
TOLERANCE = 0.03  # training has stalled when the error falls by less than this share
COOLING = 0.2  # of the rate, for the last epochs; less where errors are ample
SPAN = 100  # errors, over which epochs are compared: fewer would be noise
AMPLE = 200  # errors for each weight, with which one epoch learns all that there is
BUDGET = 2000  # errors, within which small or clean data may have more epochs than...
USUAL_EPOCHS = 6
MAX_EPOCHS = 1000


def fit_rule(rule: Rule, seed: int, totals: Floats, n_rows: int) -> Rule:
    """The logistic rule for a fit.

    The rarer all classes but one are, the gentler its rate. A high floor saves updates, and adds
    noise that only many rows average out.
    """
    rate = min(3 - 2 * float(totals.max() / (totals.sum() or 1)), 2.0)
    floor = rate / 4 * (n_rows + 5000) / (n_rows + 40_000)
    recent = 0.0 if rule.window else RECENT
    return rule._replace(scale=rule.scale or 1.0, seed=seed, recent=recent, rate=rate, floor=floor)


class Schedule:
    """Take `next_rule` before each epoch, and `report` after it, until `done`.

    The logistic rule runs at its full rate until the error stalls. The average of such noisy
    weights is too sure of itself, so the last epochs start from it, and are cool.
    """

    def __init__(self, plan: Plan, n_rows: int, n_features: int, n_classes: int) -> None:
        self.n_weights = n_features * max(n_classes - 1, 1)
        self.logistic, self.fixed = plan.rule.margin is None, plan.max_iter is not None
        if self.logistic:  # with few rows for each feature, a falling error is only memorising
            limit = max(10 + n_rows // (2 * n_features), 400 // n_rows)
        else:
            limit = max(10, -(-50_000 // n_rows))
        self.limit = plan.max_iter or min(limit, MAX_EPOCHS)
        self.done, self.n_epochs, self.errors = False, 0, 0.0
        self.cool_from = self.limit - 1 if self.logistic and self.limit > 1 else self.limit
        self.span = (0, 0.0)  # its epochs and errors so far
        self.last_error = float("inf")  # of an epoch of the span before

    @property
    def expected(self) -> int:
        """How many epochs there will be, as it now looks."""
        open_ended = self.logistic and not self.fixed
        return min(self.limit, max(USUAL_EPOCHS, 2 * self.n_epochs)) if open_ended else self.limit

    def next_rule(self, rule: Rule) -> Rule:
        """The next epoch's rule, from the last one's."""
        if self.n_epochs != self.cool_from:
            return rule
        cooling = COOLING / (1 + min(self.errors / self.n_epochs / (AMPLE * self.n_weights), 4))
        return rule._replace(rate=cooling * rule.rate, restart=rule.average)

    def report(self, updates: int, errors: float) -> None:
        """One more epoch is done."""
        self.n_epochs += 1
        self.errors += errors
        if self.logistic and self.n_epochs < self.cool_from:
            self._watch(self.span[0] + 1, self.span[1] + errors)
        self.done = self.n_epochs >= self.limit or not (updates or self.logistic)

    def _watch(self, epochs: int, errors: float) -> None:
        self.span, stalled = (epochs, errors), False
        if errors >= SPAN or epochs >= max(self.n_epochs // 2, 20):
            stalled = errors / epochs > (1 - TOLERANCE) * self.last_error
            self.span, self.last_error = (0, 0.0), errors / epochs
        stalled |= errors >= AMPLE * self.n_weights and not self.fixed
        spent = self.errors >= BUDGET and self.n_epochs + 1 >= USUAL_EPOCHS and not self.fixed
        if stalled or spent:
            self.cool_from = self.n_epochs
            if not self.fixed:
                self.limit = min(self.limit, self.n_epochs + (epochs if stalled else 1))
