"""From a result to documents. Computes no statistic and imports no model library."""
