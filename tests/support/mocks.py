"""The real __main__.py on gpupools.testing, with inputs and options as they went over the wire."""

import gc
import runpy
from dataclasses import dataclass, field

from pulumi.runtime import rpc

from gpupools import testing
from tests.support import ROOT, SUBSCRIPTION, THEIRS

TOKEN_SECRET = "0123456789secret"


@dataclass
class Resource:
    type: str
    name: str
    urn: str
    inputs: dict
    options: object

    @property
    def kind(self):
        return self.type.rpartition(":")[2]


@dataclass
class Run:
    resources: list = field(default_factory=list)
    outputs: dict = field(default_factory=dict)
    warnings: list = field(default_factory=list)

    def all(self, kind):
        return [each for each in self.resources if each.kind == kind and each.options.custom]

    def one(self, kind, containing=""):
        named = (each for each in self.all(kind) if containing in each.name)
        (found,) = [each for each in named if containing or each.inputs.get("mode") != "System"]
        return found

    def pool(self, name):
        pools = self.all("AgentPool") + self.all("VirtualMachineScaleSet")
        (found,) = [each for each in pools if each.name.startswith(f"gpupools-{name}.")]
        return found

    def needs(self, resource):
        """The URNs that it waits for, directly or not."""
        by_urn, seen, todo = {each.urn: each for each in self.resources}, set(), [resource]
        while todo:
            options = todo.pop().options
            for urn in {*options.dependencies, options.provider.rpartition("::")[0]} - seen - {""}:
                seen.add(urn)
                todo.append(by_urn[urn])
        return seen


def is_secret(value):
    return rpc.is_rpc_secret(value)


def revealed(value):
    """Without secret wrappers, and with the integers that the wire turned into floats."""
    if is_secret(value):
        return revealed(value["value"])
    if isinstance(value, dict):
        return {key: revealed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [revealed(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Azure(testing.AzureMocks):
    """Also has the clusters of the group "theirs", and refuses a function that the program should not call."""

    subscription_id = SUBSCRIPTION.split("/")[2]
    tenant_id = "tenant"
    object_id = "deployer"

    def __init__(self, unknowns=False, running="1.36.2"):
        self.unknowns, self.running = unknowns, running

    def new_resource(self, args):
        return (None, {}) if self.unknowns else super().new_resource(args)

    def call(self, args):
        name = args.args.get("resourceName", "")
        is_theirs = args.args.get("resourceGroupName") == "theirs" and not name.startswith("gpupools-")
        if args.token.endswith(":getManagedCluster") and is_theirs:
            found = f"{THEIRS}/Microsoft.ContainerService/managedClusters/{name}"
            return {"id": found, "currentKubernetesVersion": self.running, "oidcIssuerProfile": {"enabled": True}}
        expected = (
            ":getClientConfig",
            ":getExtension",
            ":getManagedCluster",
            ":getResourceGroup",
            ":getVirtualMachine",
            ":listManagedClusterUserCredentials",
        )
        assert args.token.startswith("pulumi:") or any(each in args.token for each in expected), args.token
        return super().call(args)


def _freeze_what_piled_up():
    """Or every collection walks the SDKs' millions of objects.

    Not before each run: Pulumi still holds the last run's tasks, which would stay for ever and slow every later run.
    """
    if len(gc.get_objects()) > 60_000:
        gc.freeze()


def run_program(settings, *, unknowns=False, secret_keys=(), main=None, mocks=None, run=None, stack="test"):
    run, seen = run or Run(), testing.Run()
    _freeze_what_piled_up()
    try:
        testing.run_function(
            main or (lambda: runpy.run_path(str(ROOT / "__main__.py"))),
            settings,
            preview=unknowns,
            mocks=mocks or Azure(unknowns),
            stack=stack,
            organization=None,  # part of the owner mark in the golden files
            secret_keys=secret_keys,
            into=seen,
        )
    finally:
        run.resources = [
            Resource(each.type, each.name, each.urn, each.raw_inputs, each.request) for each in seen.resources
        ]
        run.outputs, run.warnings = seen.raw_outputs, seen.warnings
    gc.collect()
    return run
