"""Every model family, from simple to flexible. Each is imported only when it is asked for."""

from importlib import import_module

from reporter.models.protocol import Family

MODULES = {
    "baseline": "reporter.models.baseline",
    "linear": "reporter.models.linear.regression",
    "lasso": "reporter.models.linear.lasso",
    "elastic_net": "reporter.models.linear.elastic_net",
    "ridge": "reporter.models.linear.ridge",
    "ahrlr": "reporter.models.linear.ahrlr",
    "tree": "reporter.models.trees.tree",
    "bagging": "reporter.models.trees.bagging",
    "forest": "reporter.models.trees.forest",
    "boosting": "reporter.models.boosting.model",
    "cubist": "reporter.models.cubist.model",
    "blend": "reporter.models.blend.model",
}

WORKSHOP = ("baseline", "linear", "lasso", "elastic_net", "ahrlr", "tree", "bagging", "forest", "boosting")


def family(key: str) -> Family:
    return import_module(MODULES[key])
