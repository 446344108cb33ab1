"""The plan of page 1, from a result's stored fields alone. Nothing here needs numpy, so that loading stays quick."""
