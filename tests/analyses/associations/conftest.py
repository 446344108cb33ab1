import pytest

from reporter.analyses.associations.analysis import associate
from reporter.settings import Settings


@pytest.fixture(scope="session")
def found_in(study_of):
    """From a DataFrame and settings to its associations by name, and the rest of what was found. No model is fitted."""

    def make(frame, response="y", **options):
        found = associate(study_of(frame, response, **options), Settings(response=response, **options))
        return {association.name: association for association in found.associations}, found

    return make
