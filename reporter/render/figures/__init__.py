"""One function for each figure: it draws parts of a result on a `Canvas`."""
