"""Hundreds of runs share one test process, and must not affect each other."""

import pytest
from pulumi.runtime import settings
from pulumi.runtime.proto.engine_pb2 import LogRequest


def test_a_run_leaves_no_connection_open(engine, monkeypatch):
    clients = []
    monkeypatch.setattr(engine, "program", lambda: clients.append(settings.get_engine()))
    engine.new_stack("dev")
    engine.must("preview")
    with pytest.raises(ValueError, match="closed channel"):
        clients[0].Log(LogRequest())
