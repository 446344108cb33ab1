import pytest

from reporter.analyses.associations.analysis import associate
from reporter.analyses.associations.drivers import with_associations
from reporter.analyses.page.plan import with_page
from reporter.settings import Settings
from tests.render import factory


@pytest.fixture(scope="session")
def planned(study_of):
    """From a DataFrame and settings to a result with its findings and page 1. No model is fitted."""

    def make(frame, response="y", last_lead=None, **options):
        study = study_of(frame, response, **options)
        found = associate(study, Settings(response=response, **options), last_lead)
        given = {"response": study.response, "data": study.data, "validation": study.plan.record}
        bare = factory.result(study.sample.task, findings=study.findings, **given)
        return with_page(with_associations(bare, found), last_lead)

    return make
