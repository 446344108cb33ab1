"""Every model, from simple to flexible, with its traits. A family's module is imported only when it is asked for."""

from importlib import import_module
from typing import Any, NamedTuple, get_args

from reporter.models.protocol import Family
from reporter.results.model import Traits
from reporter.results.response import KindName


class Entry(NamedTuple):
    module: str
    traits: Traits


def entry(module: str, section: str, title: str, group: str, *flags: str, **traits: Any) -> Entry:
    """`flags` names the traits that are true."""
    given = {"section": section, "title": title, "group": group, **dict.fromkeys(flags, True), **traits}
    return Entry(f"reporter.models.{module}", Traits(**given))


_EVERY_KIND = get_args(KindName)
_NUMBERS = ("quantity", "count", "amount", "proportion")
_PENALISED = ("linear", "penalised", "quick", "unweighted")
_TREES = ("tree", "any_subset", "workshop")
_LINEAR_TITLES = {
    "binary": "logistic regression",
    "multiclass": "multinomial regression",
    "count": "count regression",
    "amount": "log-link regression",
    "proportion": "fractional logistic regression",
    "ordinal": "ordinal regression",
    "duration": "Cox regression",
}

MODELS = {
    "baseline": entry("baseline", "baseline", "baseline", "baseline", "workshop", kinds=_EVERY_KIND),
    "linear": entry(
        "linear.regression",
        "linear",
        "linear regression",
        "linear",
        "quick",
        "any_subset",
        "workshop",
        titles=_LINEAR_TITLES,
        kinds=_EVERY_KIND,
    ),
    "lasso": entry("linear.lasso", "lasso", "LASSO", *_PENALISED, "selects", "workshop"),
    "elastic_net": entry("linear.elastic_net", "elastic_net", "elastic net", *_PENALISED, "selects", "workshop"),
    "ridge": entry("linear.ridge", "ridge", "ridge regression", *_PENALISED),
    "ahrlr": entry("linear.ahrlr", "ahrlr", "AHRLR model", *_PENALISED, "selects", "workshop"),
    "tree": entry("trees.tree", "tree", "decision tree", *_TREES, "quick", "unweighted"),
    "bagging": entry("trees.bagging", "bagging", "bagging model", *_TREES, "memorises", "bagged", "unweighted"),
    "forest": entry(
        "trees.forest", "forest", "random forest", *_TREES, "memorises", "bagged", "unweighted", "stand_in"
    ),
    "boosting": entry(
        "boosting.model", "boosting", "boosting model", *_TREES, "stops_early", "stand_in", kinds=_EVERY_KIND
    ),
    "cubist": entry("cubist.model", "cubist", "Cubist model", "rules", "unweighted", kinds=_NUMBERS),
    "smoother": entry("smoother", "smoother", "kernel smoother", "kernel", "memorises", "unweighted"),
    "blend": entry("blend.model", "blend", "blend", "blend", "memorises", kinds=_EVERY_KIND),
}

# These need each row's series and period, so analyses/forecasting fits them. The yardstick replaces the baseline.
SERIES_MODELS = {
    "forecaster": Traits(title="time-series model", section="forecaster", group="series"),
    "dynamic": Traits(title="dynamic regression", section="dynamic", group="series"),
}
YARDSTICK = Traits(title="rule of thumb", section="yardstick", group="baseline")


def family(key: str) -> Family:
    return import_module(MODELS[key].module)


def having(trait: str) -> list[str]:
    """The keys of the models for which a trait is true."""
    return [key for key, model in MODELS.items() if getattr(model.traits, trait)]
