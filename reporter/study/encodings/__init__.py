"""From a table's columns to the matrices that models are fitted to."""
