"""SQL over files: our readers type the tables, DuckDB runs the query, and the answer is a table like any other."""
