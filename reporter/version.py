"""The product's name and version, which the build reads too."""

# On PyPI the name "reporter" belongs to another project.
DISTRIBUTION = "table-reporter"
__version__ = "0.4.0"
