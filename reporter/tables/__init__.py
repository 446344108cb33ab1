"""From bytes to a typed table, with a record of each reading decision."""
