"""From result.json at schema 1 to the present schema, a module for each part of the result."""
