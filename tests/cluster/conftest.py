from contextlib import ExitStack

import pytest

from tests.cluster.control_plane import AKS_ADMISSION, ControlPlane


@pytest.fixture(scope="session")
def control_planes(tmp_path_factory):
    running = {}
    with ExitStack() as stack:

        def get(admission):
            if admission not in running:
                running[admission] = stack.enter_context(ControlPlane(tmp_path_factory.mktemp("k8s"), admission))
            return running[admission]

        yield get


@pytest.fixture
def empty_cluster(control_planes):
    def get(admission=AKS_ADMISSION):
        cluster = control_planes(admission)
        cluster.clear()
        return cluster

    return get
