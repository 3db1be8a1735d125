"""A worker's tests share one API server, in an order that differs from run to run."""

FINALIZED = {"name": "left-behind", "finalizers": ["example.com/never"]}
LEFT_BEHIND = [
    {"apiVersion": "v1", "kind": "Namespace", "metadata": FINALIZED},
    {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": FINALIZED | {"namespace": "left-behind"}},
    {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": FINALIZED},
]


def test_no_object_of_one_test_reaches_the_next(engine):
    cluster = engine.kubernetes
    cluster.create(*LEFT_BEHIND)
    engine.reset()
    assert [cluster.send("GET", f"{cluster.path_of(each)}/left-behind").status_code for each in LEFT_BEHIND] == [
        404
    ] * 3
    assert cluster.send("GET", "/api/v1/namespaces/kube-system").ok
