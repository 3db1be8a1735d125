"""What `fit` reads, and that it drops nothing without a word."""

import codecs
import json
from pathlib import Path

import pytest
import yaml

from gpupools.config.documents import MIB, load_manifests
from gpupools.findings import InputError
from gpupools.workloads.files import matching_files
from gpupools.workloads.manifests import read_manifests
from tests.cluster.staging import owner, pod
from tests.support import A100, CPU, T4
from tests.support.plans import command, json_command
from tests.support.stacks import config, write

FOUR_T4 = {"t4": {"vmSize": T4, "minCount": 0, "maxCount": 4}}
NO_GPUS = {"cpu": {"vmSize": CPU}}
SPOT_T4 = {"t4": {"vmSize": T4, "spot": True}}


def gpus(count):
    return {"limits": {"nvidia.com/gpu": count}}


def thing(kind, spec, name="x", **metadata):
    return {"kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def deployment(namespace=None, **spec):
    return thing("Deployment", {"template": {"spec": pod("p", gpus=1)["spec"]}, **spec}, namespace=namespace)


def hpa(least, namespace=None):
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "x"}, "minReplicas": least}
    return thing("HorizontalPodAutoscaler", spec, namespace=namespace)


@pytest.fixture
def file(tmp_path):
    def save(*documents, name="m.yaml"):
        path = tmp_path / "manifests" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(documents[0] if isinstance(documents[0], str) else yaml.safe_dump_all(documents))
        return path

    return save


@pytest.fixture
def read(file):
    return lambda *documents: read_manifests([file(*documents)])


@pytest.fixture
def fit(tmp_path, file):
    return lambda *documents, pools=FOUR_T4: json_command("fit", write(tmp_path, config(pools)), file(*documents))[1]


@pytest.fixture
def check(tmp_path, file):
    def severities(*documents, pools=FOUR_T4):
        settings = config(pools) | {"gpupools:workloads": [str(file(*documents).parent)]}
        return {
            each["id"]: each["severity"] for each in json_command("check", write(tmp_path, settings))[1]["findings"]
        }

    return severities


def pods_of(manifests):
    assert manifests.findings == []
    return {role.name: role.replicas for each in manifests.workloads for role in each.roles}


@pytest.mark.parametrize(
    ("documents", "replicas"),
    [
        ([hpa(10), deployment()], 10),
        ([deployment(replicas=2), hpa(10)], 10),
        ([deployment(replicas=12), hpa(10)], 12),
        ([deployment(replicas=0), hpa(10)], 0),
        ([deployment("a"), hpa(10, "b")], 1),
        ([deployment("a"), hpa(10)], 10),
        ([deployment(replicas=0), thing("ScaledObject", {"scaleTargetRef": {"name": "x"}, "minReplicaCount": 7})], 7),
    ],
)
def test_an_autoscalers_minimum_counts(read, documents, replicas):
    assert pods_of(read(*documents)) == {"": replicas}


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        (None, False),
        ({"type": "Recreate"}, False),
        ({"rollingUpdate": {"maxUnavailable": "5%"}}, True),
        ({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": "5%"}}, False),
    ],
)
def test_a_rollout_is_resolved_for_the_autoscalers_minimum(read, strategy, expected):
    assert read(deployment(strategy=strategy), hpa(10)).workloads[0].stops_no_pod_first is expected


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (pod("p", containers=[{"ressources": gpus(8)}]), "Write resources"),
        (pod("p", initContainers=[{"Resources": gpus(8)}]), "Write resources"),
        (pod("p", nodeselector={"a": "b"}), "Write nodeSelector"),
        (pod("p", toleration=[]), "Write tolerations"),
        (pod("p", nodeAffinity={}), "belongs under affinity"),
        (pod("p", affinity={"nodeAffinity": {"nodeSelectorTerms": []}}), "is no field here"),
        (pod("p", **gpus(1)), "misplaced"),
        (pod("p") | {"kind": "pod"}, "Write kind: Pod"),
        (pod("p") | {"kind": "Pod."}, "Write kind: Pod"),
        (deployment(replica=9), "Write spec.replicas"),
        (deployment(nodeSelector={"a": "b"}), "belongs in the pod's spec"),
        (owner("Deployment", pod("p", replicas=9)), "Write spec.replicas"),
        (thing("RayCluster", {"head": {"template": {"spec": {"container": [{}]}}}}), "Write containers"),
        (thing("TrainJob", {"trainer": {"resources": gpus(8)}}), "Write resourcesPerNode"),
        (hpa("ten"), "is not a count"),
    ],
)
def test_a_part_that_cannot_be_read_is_an_error(read, manifest, words):
    (finding,) = read(manifest).findings
    assert finding.severity == "error"
    assert words in finding.message


def test_a_stray_key_that_decides_nothing_is_passed_over(read):
    container = {"imagePullSecrets": [], "resizePolicy": [], "volumeMounts": [], "restartPolicyRules": []}
    spec = {"hostname": "h", "ephemeralContainers": [], "hostUsers": True, "resourceClaims": []}
    assert pods_of(read(pod("p", containers=[container], **spec))) == {"": 1}


@pytest.mark.parametrize(("name", "tool"), [("Chart.yaml", "helm template"), ("kustomization.yaml", "kustomize")])
def test_sources_must_be_rendered_first_but_stop_no_stack(file, check, name, tool):
    folder = file("resources: [m.yaml]", name=name).parent
    assert check(pod("p"))["manifests-not-rendered"] == "warning"
    manifests = read_manifests(matching_files(str(folder), Path()))
    assert manifests.workloads == []
    (finding,) = manifests.findings
    assert finding.severity == "error"
    assert tool in finding.message


def test_daemon_sets_of_one_name_in_two_namespaces_each_take_room(fit):
    spec = {"template": {"spec": {"containers": [{"resources": {"requests": {"cpu": 2}}}]}}}
    result = fit(*(thing("DaemonSet", spec, namespace=each) for each in "ab"))
    assert [each["fits"] for each in result["workloads"]] == [True, False]


def test_a_repeated_key_is_a_warning_and_the_last_counts(read):
    manifests = read("kind: Job\nspec:\n  parallelism: 1\n  parallelism: 3\n  template: {spec: {containers: [{}]}}\n")
    assert [finding.severity for finding in manifests.findings] == ["warning"]
    assert manifests.workloads[0].roles[0].replicas == 3


def test_two_objects_without_a_separator_are_an_error(read):
    assert [finding.severity for finding in read(yaml.safe_dump(pod("a")) * 2).findings] == ["error"]


@pytest.mark.parametrize("selector", [" {day: 2026-01-02}", "\n    day: 2026-01-02"])
def test_a_date_stays_text(read, selector):
    (workload,) = read(f"kind: Pod\nspec:\n  containers:\n  - image: a\n  nodeSelector:{selector}\n").workloads
    assert workload.roles[0].spec.node_selector == {"day": "2026-01-02"}


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_json_from_windows_may_hold_an_emoji(tmp_path, mark, encoding):
    (tmp_path / "m.json").write_bytes(mark + json.dumps(pod("p") | {"note": "\N{ROCKET}"}).encode(encoding))
    assert pods_of(read_manifests([tmp_path / "m.json"])) == {"": 1}


def test_old_revisions_and_ended_pods_are_passed_over(read):
    old = thing("ReplicaSet", deployment(replicas=0)["spec"], ownerReferences=[{"kind": "Deployment"}])
    items = [old, pod("done") | {"status": {"phase": "Succeeded"}}, pod("live")]
    assert [each.name for each in read({"kind": "List", "items": items}).workloads] == ["live"]


def test_the_items_of_a_pod_list_are_pods(read):
    assert pods_of(read({"kind": "PodList", "items": [{"spec": {"containers": [{}]}}]})) == {"": 1}


def test_hidden_folders_virtual_environments_and_pulumis_files_are_passed_over(file):
    for name in (".github/ci.yaml", "env/pyvenv.cfg", "env/data.yaml", "Pulumi.yaml", "stacks/Pulumi.dev.yaml"):
        file("{{", name=name)
    seen = file(pod("p"))
    assert matching_files(str(seen.parent), Path()) == [seen]


@pytest.mark.parametrize("text", ["", "\n---\n# Source: a\n", "Error: chart not found\n"])
def test_standard_input_without_an_object_is_an_error(tmp_path, text):
    result = command("fit", write(tmp_path, config(FOUR_T4)), "-", input=text)
    assert result.exit_code == 1
    assert "holds no Kubernetes object" in result.output


def test_a_name_too_long_for_a_file_is_an_error():
    assert matching_files("a" * 300, Path()) == []
    assert "cannot be read" in read_manifests([Path("a" * 300)]).findings[0].message


def test_aliases_cannot_make_too_many_workloads(read):
    levels = [f"- &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(5)]
    manifests = read("\n".join(["#" * 200_000, "- &a0 {kind: Pod, spec: {containers: [{}]}}", *levels]))
    assert manifests.workloads == []
    assert "limit of 50,000 objects" in manifests.findings[0].message


def test_names_and_file_names_stay_text(tmp_path, file):
    nasty = "a/b\n::error::hi\x1b[31m"
    asks = pod("p", containers=[{"resources": {"requests": {nasty: 1}}}])
    roles = thing("Many", {"::error::": {"template": {"spec": pod("p", gpus=9)["spec"]}}, **deployment()["spec"]})
    path = file(asks, pod(nasty, gpus=9), deployment() | {"kind": "::error::"}, roles, name=nasty[2:] + ".yaml")
    output = command("fit", write(tmp_path, config(FOUR_T4)), path, path.with_suffix(".gone")).output
    assert "\\n::error::hi" in output
    assert "\x1b" not in output
    assert [line for line in output.splitlines() if line.lstrip().startswith("::")] == []


def train_job(nodes=None, each=1, **spec):
    trainer = {"numNodes": nodes, "resourcesPerNode": gpus(each)}
    return thing("TrainJob", {"runtimeRef": {"name": "x"}, "trainer": trainer, **spec})


def runtime(policy, resources=None, **steps):
    def job(name, step):
        labels = {"trainer.kubeflow.org/trainjob-ancestor-step": step}
        template = {"spec": {"containers": [{"name": "node", "resources": resources}]}}
        return {"name": name, "template": {"metadata": {"labels": labels}, "spec": {"template": template}}}

    jobs = [job(*each) for each in steps.items()]
    return thing("ClusterTrainingRuntime", {"mlPolicy": policy, "template": {"spec": {"replicatedJobs": jobs}}})


def service(each=1, model=None, **predictor):
    return thing("InferenceService", {"predictor": {"model": {"resources": gpus(each), **(model or {})}, **predictor}})


def llm_pod(each=1):
    return {"containers": [{"name": "main", "resources": gpus(each)}]}


def workspace(size, count=1):
    return {"kind": "Workspace", "resource": {"instanceType": size, "count": count}, "inference": {"preset": {}}}


def workflow(each=1, kind="Workflow", **spec):
    return thing(kind, {"templates": [{"name": "t", "container": {"resources": gpus(each)}}], **spec})


def dag(*tasks, name="dag"):
    return {"name": name, "dag": {"tasks": list(tasks)}}


TASK = {"name": "t", "container": {"resources": gpus(1)}}
CALL = {"template": "t"}
INNER_LOOP = dag(CALL, {"template": "in"}, name="in")
HERE = {"nodeSelector": {"gpupools/pool": "t4"}}
ONLY_CPU = {"runtimeRef": {"name": "x"}, "trainer": {"resourcesPerNode": {"requests": {"cpu": 1}}}}
TORCH = runtime({"numNodes": 3}, node="trainer")
ELSEWHERE = {"nodeSelector": {"a": "b"}}
PATCH = {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": {"spec": ELSEWHERE}}}}]}


@pytest.mark.parametrize(
    ("documents", "fits"),
    [
        ([train_job(4)], None),
        ([train_job(5)], False),
        ([train_job(4), TORCH], True),
        ([train_job(1, each=2), TORCH], False),
        ([train_job(podTemplateOverrides=[{"targetJobs": [{"name": "node"}], "spec": ELSEWHERE}]), TORCH], False),
        ([train_job(runtimePatches=[{"trainingRuntimeSpec": {"template": {"spec": PATCH}}}]), TORCH], False),
        ([service()], True),
        ([service(16)], False),
        ([service(minReplicas=5)], False),
        ([service(model={"runtime": "x"})], None),
        ([service(model={"runtime": "x"}), thing("ServingRuntime", ELSEWHERE)], False),
        ([thing("LLMInferenceService", {"template": llm_pod(), "replicas": 4})], True),
        (
            [thing("LLMInferenceService", {"template": llm_pod(), "replicas": 4, "prefill": {"template": llm_pod()}})],
            False,
        ),
        ([thing("LLMInferenceService", {"baseRefs": [{"name": "x"}]})], None),
        (
            [
                thing("LLMInferenceService", {"baseRefs": [{"name": "x"}]}),
                thing("LLMInferenceServiceConfig", {"template": llm_pod(2)}),
            ],
            False,
        ),
        ([workspace(T4)], None),
        ([workspace(T4, count=5)], False),
        ([workspace(A100)], False),
        ([workflow()], True),
        ([workflow(16)], False),
        ([workflow(16, "WorkflowTemplate")], False),
        ([thing("CronWorkflow", {"workflowSpec": workflow(16)["spec"]})], False),
        ([workflow(**ELSEWHERE)], False),
        ([workflow("{{inputs.parameters.gpus}}")], None),
        ([workflow(podSpecPatch="{{workflow.parameters.patch}}")], None),
        ([workflow(podSpecPatch=json.dumps(llm_pod(1)))], True),
        ([workflow(podSpecPatch=json.dumps(llm_pod(8)))], False),
        ([workflow(podResources={"limits": {"cpu": 2}})], True),
        ([workflow(podResources={"limits": {"cpu": 64}})], False),
        ([thing("Workflow", {"templates": [TASK | {"podResources": {"limits": {"cpu": 2}}}]})], True),
        ([thing("Workflow", {"templates": [dag(CALL) | ELSEWHERE, TASK]})], False),
        ([thing("Workflow", {"templates": [dag(CALL) | HERE, TASK], **ELSEWHERE})], True),
        ([thing("Workflow", {"templates": [dag(CALL) | ELSEWHERE, TASK | HERE]})], True),
        ([thing("Workflow", {"templates": [{"steps": [[{"inline": TASK}]], **ELSEWHERE}]})], False),
        # Only the nearest caller counts, and a loop ends.
        ([thing("Workflow", {"templates": [dag({"template": "in"}) | ELSEWHERE, INNER_LOOP, TASK]})], True),
        ([train_job(1) | {"spec": ONLY_CPU}, runtime({}, resources=gpus(8), node="trainer")], False),
        ([thing("InferenceSet", {"replicas": 4, "template": {"resource": {"instanceType": T4}}})], None),
        ([thing("InferenceSet", {"replicas": 5, "template": {"resource": {"instanceType": T4}}})], False),
        ([thing("RAGEngine", {"compute": {"instanceType": T4}, "embedding": {"local": {"modelID": "m"}}})], True),
        ([thing("RAGEngine", {"compute": {"instanceType": A100}, "embedding": {"local": {"modelID": "m"}}})], False),
        ([thing("RAGEngine", {"embedding": {"remote": {"url": "u"}}})], True),
        ([thing("NIMService", {})], None),
        ([thing("NIMService", {"resources": gpus(1), "replicas": 4})], True),
        ([thing("NIMService", {"resources": gpus(8)})], False),
        ([thing("NIMService", {"multiNode": {"parallelism": {"tensor": 8, "pipeline": 2}}})], False),
        ([thing("NIMService", {"replicas": 3, "multiNode": {"parallelism": {"tensor": 1, "pipeline": 2}}})], False),
        ([thing("Workflow", {"workflowTemplateRef": {"name": "gone"}})], None),
        ([thing("Unknown", {"resources": gpus(1)})], None),
    ],
)
def test_kinds_whose_controllers_write_the_pods_are_judged(fit, documents, fits):
    assert [each["fits"] for each in fit(*documents)["workloads"]] == [fits]


@pytest.mark.parametrize(
    ("documents", "pods"),
    [
        ([train_job(), TORCH], {"node": 3}),
        (
            [train_job(4), runtime({"mpi": {"runLauncherAsNode": True}}, launcher="trainer", node=None)],
            {"launcher": 1, "node": 3},
        ),
        ([service(workerSpec={"pipelineParallelSize": 2, "tensorParallelSize": 2})], {"predictor": 1, "worker": 3}),
        (
            [
                thing(
                    "LLMInferenceService",
                    {"replicas": 2, "worker": llm_pod(), "parallelism": {"data": 8, "dataLocal": 2}},
                )
            ],
            {"main": 2, "main-worker": 6},
        ),
    ],
)
def test_pods_are_counted_as_their_controller_counts_them(read, documents, pods):
    assert pods_of(read(*documents)) == pods


@pytest.mark.parametrize("manifest", [train_job(), service(), workflow(), thing("Unknown", {"resources": gpus(1)})])
def test_without_a_gpu_pool_any_gpu_request_is_an_error(check, manifest):
    assert check(manifest, pools=NO_GPUS)["workload-does-not-fit"] == "error"


@pytest.mark.parametrize(("manifest", "pools"), [(workflow(), SPOT_T4), (service(), SPOT_T4), (workspace(T4), NO_GPUS)])
def test_what_a_controller_may_make_work_stops_no_stack(check, manifest, pools):
    assert check(manifest, pools=pools)["workload-does-not-fit"] == "warning"


def test_a_template_of_another_object_runs_where_its_caller_says(fit):
    caller = thing("Workflow", {"templates": [dag({"templateRef": {"name": "x", "template": "t"}})], **ELSEWHERE})
    verdicts = fit(caller, workflow(kind="WorkflowTemplate"))["workloads"]
    assert {each["kind"]: each["fits"] for each in verdicts} == {"Workflow": False, "WorkflowTemplate": True}


def test_documents_keep_their_order_and_lines():
    documents = load_manifests(b"a: 1\n---\nb: [2]\n---\n# note\nc: 3\n---\nd: {e: 4}\n", "m", MIB)
    assert [(each.line, *each.value) for each in documents] == [(1, "a"), (3, "b"), (6, "c"), (8, "d")]


def test_manifests_keep_the_limit_on_depth():
    with pytest.raises(InputError, match="nested deeper"):
        list(load_manifests("".join(f"{' ' * depth}a:\n" for depth in range(70)).encode(), "m", MIB))
