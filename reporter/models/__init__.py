"""The model families, behind the protocol in `protocol` and listed with their traits in `registry`."""
