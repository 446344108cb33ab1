"""Forecasting from each series' own past.

Values are arrays of series by periods, NaN where there is none. An origin is the number of periods that are known,
and forecasts are arrays of origins by series by steps ahead.
"""
