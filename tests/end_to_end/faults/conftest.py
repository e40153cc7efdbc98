import pytest

from tests.support.faults.deployments import Deployment
from tests.support.sites import POSTGRESQL, absent


@pytest.fixture(scope="session")
def lasting_sqlite_site(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("sqlite")) as site:
        yield site.set_up(distributed=False)


@pytest.fixture(scope="session")
def lasting_postgresql_site(tmp_path_factory):
    if not POSTGRESQL:  # its server is not used, but this keeps these tests to one of CI's two passes
        absent("postgresql", "set ELEFRAC_TEST_DATABASE_URL")
    with Deployment(tmp_path_factory.mktemp("postgresql")) as site:
        yield site.set_up(distributed=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request):
    site = request.getfixturevalue(f"lasting_{request.param}_site")
    site.start_servers()
    yield site
    for machine in site.machines:
        for process in machine.processes:  # shown if the test fails
            print(f"--- {machine.folder.name}: {' '.join(process.arguments)}\n{process.log[-3000:]}")
        machine.kill_all()
