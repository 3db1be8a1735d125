import pytest

from tests.engine.engine import Engine


@pytest.fixture(scope="session")
def shared_engine(tmp_path_factory):
    with Engine(tmp_path_factory.mktemp("engine")) as running:
        yield running


@pytest.fixture
def engine(shared_engine, monkeypatch):
    monkeypatch.setattr("gpupools.azure.retry_hook._LONGEST_PAUSE_SECONDS", 0)  # the stand-in counts tries, not time
    monkeypatch.setattr("gpupools.kubernetes.drain._PAUSE_SECONDS", 0.2)
    shared_engine.reset()
    return shared_engine


@pytest.fixture
def real(engine):
    """The engine, with the real Kubernetes provider."""
    with engine.real_kubernetes():
        yield engine


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since a test on the real Kubernetes provider spends most of its time waiting."""
    return (yield) + 2
