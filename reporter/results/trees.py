"""Trees and their ensembles."""

from typing import Literal

from reporter.results.model import ModelResult


class TreeResult(ModelResult):
    family: Literal["tree"] = "tree"


TreeFamilies = TreeResult
