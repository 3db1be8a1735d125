"""The images that the real charts render, against the mirror and against `egress`."""

from functools import cache

import pytest
import yaml

from tests.cluster.helm import chart_of, helm
from tests.support.mirrors import EVERY_ADDON, PREFIX, container_images, images_for, other_registries, with_settings
from tests.support.mocks import revealed, run_program
from tests.support.plans import egress

pytestmark = pytest.mark.slow

ADDONS = {
    "gpu-operator": "gpu-operator",
    "kueue": "kueue",
    "dra-driver-nvidia-gpu": "nvlink",
    "flannel": "flannel",
    "cloud-provider-azure": "cloud-provider",
    "azuredisk-csi-driver": "disk-csi",
    "cluster-autoscaler": "cluster-autoscaler",
}
CASES = [("aks", "gpu-operator"), ("aks", "kueue"), *(("vmss", chart) for chart in ADDONS)]
USERS_VALUES = {
    "dcgm": {"enabled": True},
    "nodeStatusExporter": {"enabled": True},
    "migManager": {"enabled": False},
    "toolkit": {"repository": "own.example/tools", "version": "v9"},
    "gfd": {"version": "sha256:" + "a" * 64},
}
VARIANTS = {
    "direct": {},
    "mirrored": {"mirror": {"images": PREFIX}},
    "with values": {"mirror": {"images": PREFIX}, "operator": {"values": USERS_VALUES}},
}
# The ClusterPolicy's parts that the operator starts while sandboxWorkloads is off. NVIDIADrivers replace its driver.
OPERANDS = ("validator", "toolkit", "devicePlugin", "gfd", "dcgm", "dcgmExporter", "migManager", "nodeStatusExporter")


def stack(kind, variant):
    return with_settings(EVERY_ADDON[kind], **VARIANTS[variant])


@cache
def releases(kind, variant):
    return {each.inputs["name"]: revealed(each.inputs) for each in run_program(stack(kind, variant)).all("Release")}


@cache
def rendered(kind, variant, name):
    """With its hooks. Definitions of custom resources are left out: their descriptions give examples."""
    release = releases(kind, variant)[name]
    target = ("--namespace", release["namespace"], "--kube-version", "1.36.0")
    result = helm("template", name, chart_of(release), *target, values=release["values"])
    assert result.returncode == 0, result.stderr
    documents = yaml.load_all(result.stdout, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return [each for each in documents if each and each["kind"] != "CustomResourceDefinition"]


def pulled(documents):
    images = container_images(documents)
    for deployment in (each for each in documents if each["kind"] == "Deployment"):
        variables = deployment["spec"]["template"]["spec"]["containers"][0].get("env") or []
        images |= {each["value"] for each in variables if each["name"].endswith("_IMAGE")}
    for policy in (each["spec"] for each in documents if each["kind"] == "ClusterPolicy"):
        for part in (policy[name] for name in OPERANDS):
            if part.get("enabled") != "false":
                separator = "@" if part["version"].startswith("sha256:") else ":"
                images.add(f"{part['repository']}/{part['image']}{separator}{part['version']}")
    return images


def test_every_chart_has_a_case():
    assert set(releases("vmss", "direct")) == set(ADDONS)


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_with_a_mirror_no_other_registry_is_named(kind, name):
    assert other_registries(rendered(kind, "direct", name))
    assert other_registries(rendered(kind, "mirrored", name)) == set()


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_the_mirror_only_puts_its_prefix_before_each_name(kind, name):
    direct, mirrored = (yaml.dump(rendered(kind, variant, name)) for variant in ("direct", "mirrored"))
    assert yaml.safe_load(mirrored.replace(f"{PREFIX}/", "")) == yaml.safe_load(direct)


@pytest.mark.parametrize("variant", ["direct", "mirrored"])
@pytest.mark.parametrize(("kind", "name"), CASES)
def test_egress_lists_what_the_chart_pulls(kind, name, variant):
    assert images_for(egress(stack(kind, variant)), ADDONS[name]) == pulled(rendered(kind, variant, name))


def test_the_users_values_win_over_the_mirror():
    assert other_registries(rendered("aks", "with values", "gpu-operator")) == {"own.example/tools"}


def test_egress_follows_the_users_values():
    listed = images_for(egress(stack("aks", "with values")), "gpu-operator")
    assert listed == pulled(rendered("aks", "with values", "gpu-operator"))
