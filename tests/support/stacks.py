"""Stack configs for tests. Nothing here imports the product."""

import json

import yaml

from tests.support import ROOT

VMSS = {"kind": "vmss", "access": {"authorizedIpRanges": ["192.0.2.0/24"]}}


def config(pools, **cluster):
    return {
        "azure-native:location": "eastus2",
        "gpupools:cluster": {"kubernetesVersion": "1.36", **cluster},
        "gpupools:pools": pools,
    }


def vmss(pools, **cluster):
    return config(pools, **{**VMSS, **cluster})


def shipped(name):
    return yaml.safe_load((ROOT / "stacks" / f"Pulumi.{name}.yaml").read_text())["config"]


def as_strings(settings):
    return {key: value if isinstance(value, str) else json.dumps(value) for key, value in settings.items()}


def write(folder, settings, name="test"):
    path = folder / f"Pulumi.{name}.yaml"
    path.write_text(yaml.safe_dump({"config": settings}, sort_keys=False))
    return path
