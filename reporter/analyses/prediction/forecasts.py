"""New rows that are later periods of the table's series. A forecast serves them, and not a model of the predictors."""

from typing import TYPE_CHECKING

import numpy as np

from reporter.analyses.forecasting.outlook import Outlook, forecast_rows
from reporter.analyses.prediction.frame import NO_PREDICTION, Wording, ranks, with_identifiers
from reporter.analyses.prediction.layout import Layout
from reporter.results.base import Part
from reporter.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


class Forecaster(Part):
    outlook: Outlook
    layout: Layout

    def serves(self, new: Table) -> bool:
        """Whether most of the rows name a series and a later period."""
        placing, layout = self.outlook.placing, self.layout
        if not {*placing.clock, *placing.keys, *filter(None, [layout.by])} <= {column.name for column in new.columns}:
            return False
        rows = layout.own_rows(new)
        return bool(len(rows) and np.mean(placing.steps(new.take(rows)) >= 0) > 0.5)

    def frame(self, new: Table, wording: Wording) -> "pd.DataFrame":
        """The content of predictions.csv, for the forecaster's own rows."""
        self.layout.require_columns(new)
        rows = self.layout.own_rows(new)
        new = new.take(rows)
        ours = dict(forecast_rows(self.outlook, new).items())
        past = np.where(ours["not_future"], wording.why_not("not_future", self.outlook.placing.clock[0]), "")
        ours |= {"rank": ranks(ours, "quantity", ()), NO_PREDICTION: past}
        return with_identifiers(ours, self.layout.identifiers(new), rows if self.layout.by else None)
