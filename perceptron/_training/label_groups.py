"""Trains a model of several labels a row in groups, as each label's updates are its own.

A group's weights fit the CPU's caches better than the whole model's, only the groups in hand need
room for their averages, and threads can share them out.
"""

from collections.abc import Callable
from itertools import pairwise, zip_longest
from typing import TYPE_CHECKING

from perceptron._common.progress import Progress
from perceptron._common.threads import in_turns
from perceptron._data.labels import Labels
from perceptron._model.model import Model
from perceptron._model.rule import Counters
from perceptron._model.weights import Weights
from perceptron._training.epochs import Examples
from perceptron._training.plan import Plan

if TYPE_CHECKING:
    from perceptron._training.fit import Blueprint

GROUP = 32  # labels. It does not depend on n_jobs, and so neither does the model.


def train_in_groups(
    train: Callable[[Plan, "Blueprint", Examples, Labels], Model],
    plan: Plan,
    blueprint: "Blueprint",
    examples: Examples,
    classes: Labels,
) -> Model:
    """The weights come back settled. An epoch's updates add up the groups that ran it."""
    whole = blueprint._replace(rule=blueprint.rule._replace(average=False)).start()

    def train_group(labels: slice) -> tuple[list[int], Counters]:
        prior = None if blueprint.prior is None else blueprint.prior[labels]
        model = train(
            plan._replace(verbose=False),
            blueprint._replace(n_classes=len(classes[labels]), prior=prior),
            examples._replace(codes=examples.codes.among(labels)),
            classes[labels],
        )
        _place(model.weights.settled_copy(), whole, labels)
        return model.mistakes, model.weights.counters

    cuts = [*range(0, len(classes) - 1, GROUP), len(classes)]  # no group has only one label
    groups, mistakes = [slice(a, b) for a, b in pairwise(cuts)], []
    with Progress(len(groups), plan.verbose, "group") as progress:
        for updates, whole.counters in in_turns(train_group, groups, plan.n_jobs):
            mistakes.append(updates)
            progress.advance(updates=updates[-1])
    return Model(whole, classes, mistakes=list(map(sum, zip_longest(*mistakes, fillvalue=0))))


def _place(settled: Weights, whole: Weights, labels: slice) -> None:
    """The whole keeps its centres, for `explain`, so its intercepts are those of centred rows."""
    whole["w"][:, labels], whole["bias"][labels] = settled["w"], settled["bias"]
    if (scaling := whole.scaling) is not None:
        whole["bias"][labels] += (scaling.centres[:, None] * settled["w"][scaling.centred]).sum(0)
