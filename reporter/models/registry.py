"""Every model family, from simple to flexible. Each is imported only when it is asked for."""

from importlib import import_module

from reporter.models.family import Family

MODULES = {
    "baseline": "reporter.models.baseline",
    "linear": "reporter.models.linear",
    "lasso": "reporter.models.lasso",
    "elastic_net": "reporter.models.elastic_net",
    "ridge": "reporter.models.ridge",
    "ahrlr": "reporter.models.ahrlr",
    "tree": "reporter.models.tree",
    "bagging": "reporter.models.bagging",
    "forest": "reporter.models.forest",
    "boosting": "reporter.models.boosting",
    "cubist": "reporter.models.cubist",
    "blend": "reporter.models.blend",
}

WORKSHOP = ("baseline", "linear", "lasso", "elastic_net", "ahrlr", "tree", "bagging", "forest", "boosting")


def family(key: str) -> Family:
    return import_module(MODULES[key])
