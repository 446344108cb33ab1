"""One module per model family, behind the protocol in `family` and listed in `registry`."""
