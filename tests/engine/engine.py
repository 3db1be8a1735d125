"""The real Pulumi CLI on a file backend, running the real __main__.py against the stand-in providers.

The program runs inline, except under `python_host`. The CLI reads Pulumi.yaml and stacks/ from a copy of the project.
"""

import gc
import json
import os
import runpy
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from types import MethodType
from unittest.mock import patch

import pulumi
import yaml

from tests.engine.api_server import ApiServer
from tests.engine.binaries import kubernetes_provider, pulumi_cli
from tests.engine.inline import inline_host
from tests.engine.rehoming import rehomed
from tests.engine.standins import api_server
from tests.engine.standins.aks import unfold_pools
from tests.engine.standins.charts import ChartRepository
from tests.engine.standins.cloud import Cloud, opened
from tests.engine.standins.kubelet import Kubelets, Machines
from tests.engine.standins.management import management
from tests.engine.standins.vault import SECRETS_PROVIDER, vault
from tests.support import ROOT, TODAY, tools

PASSPHRASE = "only-for-tests"
# The host has no Go module version to build it from. Its dependencies are a second Python and an older CLI.
PYTHON_HOST = ("--no-deps", "pulumi-sdk-python=3.125.0")


@dataclass
class Result:
    ok: bool
    text: str
    log: list  # the writes that reached the cloud: verb, kind, name

    @property
    def steps(self):
        """Of a preview: operation, kind and name, for whatever is not the same."""
        urns = [(step["op"], step["urn"].split("::")) for step in self.json.get("steps", [])]
        steps = {(op, urn[2].rpartition(":")[2], urn[3]) for op, urn in urns if op not in ("same", "refresh", "read")}
        return {step for step in steps if not step[0].endswith(("-replacement", "-replaced"))}

    @property
    def json(self):
        return json.JSONDecoder().raw_decode(self.text)[0]


class Engine(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.cli, self.world, self.saved = pulumi_cli(), folder / "world", folder / "saved"
        self.cloud_file, self.snapshots = self.world / "cloud.json", {}
        self.is_inline = self.nodes_join = True
        self.kubelets = self.charts = None  # under `real_kubernetes`
        self.expects_a_kill = False  # by the test itself
        self._modules_frozen = 0
        self.refresh = None  # True or False overrides Pulumi.yaml
        self._api_server, self._is_serving = self.push(ApiServer(folder / "kubernetes")), False
        access = {api_server.VARIABLE: json.dumps(self._api_server.access)}
        command = [sys.executable, "-m", "tests.engine.standins", self.cloud_file]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        providers = self.enter_context(subprocess.Popen(command, cwd=ROOT, env=os.environ | access, **pipes))
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "USER": "tests",
            "PULUMI_HOME": str(folder / "home"),
            "PULUMI_BACKEND_URL": self.world.as_uri(),
            "PULUMI_CONFIG_PASSPHRASE": PASSPHRASE,
            "PULUMI_DEBUG_PROVIDERS": providers.stdout.readline().strip(),
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS": "true",
            "GOGC": "400",
            **TODAY,
            **self.enter_context(vault()),
        }
        endpoints = {"": self.enter_context(management(self.cloud_file))}
        self.enter_context(patch("gpupools.azure.arm._ENDPOINTS", endpoints))
        self.enter_context(patch("gpupools.azure.machines._POLL_SECONDS", 0))
        (folder / "home").mkdir()
        (folder / "home/logs").touch()  # not a folder, so the CLI does without its debug log of every run

    @property
    def kubernetes(self):
        """The API server in every stack's kubeconfig. Only `real_kubernetes` gives it controllers and nodes."""
        if not self._is_serving:
            self._api_server.__enter__()
            self._is_serving = True
        return self._api_server

    def reset(self):
        """Leaves nothing of one test to the next."""
        self.refresh, self.expects_a_kill, self.nodes_join = None, False, True
        if self._is_serving:
            self._api_server.forget_all()

    def stop_kubernetes(self):
        self._api_server.close()
        self._is_serving = False

    @contextmanager
    def real_kubernetes(self):
        """For one stack: the real provider, on a new cluster with a scheduler and controllers."""
        path = os.pathsep.join([str(kubernetes_provider().parent), self.environment["PATH"]])
        attached = self.environment["PULUMI_DEBUG_PROVIDERS"].split(",")
        others = ",".join(each for each in attached if not each.startswith("kubernetes:"))
        with ExitStack() as running:
            running.enter_context(patch.dict(self.environment, PATH=path, PULUMI_DEBUG_PROVIDERS=others))
            self.stop_kubernetes()
            running.callback(self.stop_kubernetes)
            self.kubernetes.start_controllers("namespace", "garbagecollector", "disruption")
            self.cloud_file.unlink(missing_ok=True)  # or the last stack's machines would join
            kubelets = running.enter_context(Kubelets(self.kubernetes, self.cloud_file))
            charts = running.enter_context(ChartRepository())
            running.enter_context(patch.multiple(self, kubelets=kubelets, charts=charts))
            yield

    def _use_our_charts(self, resource):
        if resource.type_ != "kubernetes:helm.sh/v3:Release":
            return None
        inputs = resource.props
        inputs["chart"] = inputs["chart"].rpartition("/")[2]  # an OCI chart is named by its address
        inputs["repository_opts"] = {"repo": self.charts.publish(inputs["chart"], inputs["version"])}
        return pulumi.ResourceTransformationResult(inputs, resource.opts)

    def program(self):
        if self.charts:
            pulumi.runtime.register_stack_transformation(self._use_our_charts)
        runpy.run_path(str(self.world / "__main__.py"))

    @contextmanager
    def python_host(self):
        """Runs the current stack as users do: Pulumi's own host starts the project's virtualenv."""
        assert not self.charts, "only an inline program is sent to our chart repository"
        host = tools.conda_tool("pulumi-language-python", PYTHON_HOST)
        path = os.pathsep.join([self.environment["PATH"], str(host.parent)])
        if not (self.world / "venv").exists():
            (self.world / "venv").symlink_to(sys.prefix)
        offline = {"PATH": path, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}  # the host runs `pip list`
        with patch.dict(self.environment, offline), patch.object(self, "is_inline", False):
            yield

    def new_stack(self, name, settings=None, header="", secrets_provider=SECRETS_PROVIDER):
        """From nothing. Without settings, the shipped stack file as it is."""
        self.kubernetes.clear()
        shutil.rmtree(self.world, ignore_errors=True)
        shutil.copytree(ROOT / "stacks", self.world / "stacks")
        for file in ("Pulumi.yaml", "__main__.py"):
            shutil.copy(ROOT / file, self.world)
        self.name = name
        if settings:
            self.stack_file.write_text(header + yaml.safe_dump({"config": settings}))
        assert self.run("stack", "init", name, "--secrets-provider", secrets_provider).ok

    def live_stack(self, settings):
        """Up already. Each is made once, and copied for the next test."""
        assert not self.charts, "a copy of a stack would lack its objects on the API server"
        key = json.dumps(settings)
        if key not in self.snapshots:
            self.new_stack("test", settings)
            self.must("up")
            self.snapshots[key] = shutil.copytree(self.world, self.saved / str(len(self.snapshots)))
        self.kubernetes.clear()
        shutil.rmtree(self.world)
        shutil.copytree(self.snapshots[key], self.world)
        if self.name != "test":  # Pulumi remembers the selected stack outside the project
            self.name = "test"
            assert self.run("stack", "select", self.name).ok

    def released_stack(self, folder):
        """As a release left it, but for its address and keys, which become those of the API server here."""
        self.new_stack(folder.name, secrets_provider="passphrase")
        shutil.copy(folder / "stack.yaml", self.stack_file)
        assert self.run("stack", "import", "--file", folder / "state.json").ok
        shutil.copy(folder / "cloud.json", self.cloud_file)
        self.rewrite(lambda record, state: rehomed(record, state, self.kubernetes.access))
        with self.meddle() as cloud:
            for cluster in cloud.all("ManagedCluster"):
                unfold_pools(cloud, cluster)

    def rewrite(self, change):
        """Applies one change to the state, with its secrets shown, and to the cloud."""
        state, copy = self.run("stack", "export", "--show-secrets").json, self.world / "imported.json"
        for file, record in [(copy, state), (self.cloud_file, json.loads(self.cloud_file.read_text()))]:
            draft = file.with_suffix(".rewritten")  # the kubelets may be reading the file
            draft.write_text(json.dumps(change(record, state)))
            draft.replace(file)
        assert self.run("stack", "import", "--file", copy).ok

    @property
    def stack_file(self):
        return self.world / "stacks" / f"Pulumi.{self.name}.yaml"

    def configure(self, settings):
        self.stack_file.write_text(yaml.safe_dump(yaml.safe_load(self.stack_file.read_text()) | {"config": settings}))

    def run(self, *arguments):
        with opened(self.cloud_file) as cloud:
            cloud.log, cloud.gives_tokens = [], str(arguments[-1]).startswith("--client")
        has_checkpoints = self._needs_checkpoints(cloud, arguments)
        environment = self.environment | {"PULUMI_SKIP_CHECKPOINTS": str(not has_checkpoints)}
        self._freeze_imports()
        command = [self.cli, *arguments, "--non-interactive", "--color=never"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self.world, env=environment, **pipes) as cli:
            if has_checkpoints:  # so that no run can be killed without them
                (self.world / "cli.pid").write_text(str(cli.pid))
            try:
                printed = "".join(cli.communicate(timeout=300))
            finally:
                cli.kill()
                (self.world / "cli.pid").unlink(missing_ok=True)
        gc.collect()
        return Result(cli.returncode == 0, printed, self.cloud.log)

    def _needs_checkpoints(self, cloud, arguments):
        """Whether anything reads the state before the run has ended. Saving it at each step is half of an `up`."""
        may_be_cut_short = self.expects_a_kill or self.kubelets or cloud.kills or cloud.interrupts or cloud.nth_write
        # Ours reads the state once, before any write but a refresh's.
        is_ours = self.is_inline and self.program == MethodType(Engine.program, self)
        return bool(may_be_cut_short or not is_ours or {"--refresh", "--refresh=true"} & set(arguments))

    def _freeze_imports(self):
        """Or each collection walks the SDKs' many objects. Done at each run, it would leak the one before."""
        if len(sys.modules) != self._modules_frozen:
            gc.freeze()
            self._modules_frozen = len(sys.modules)

    def attempt(self, operation, *flags):
        own = {"preview": ["--json"], "up": ["--yes", "--skip-preview"]}.get(operation, ["--yes"])
        if self.refresh is not None and operation in ("preview", "up", "destroy"):
            own.append(f"--refresh={str(self.refresh).lower()}")
        command = (operation, "--stack", self.name, *own, *flags)
        with ExitStack() as running:
            if operation == "up" and self._is_serving and not self.kubelets and self.nodes_join:
                running.enter_context(Machines(self.kubernetes, self.cloud_file))
            if operation in ("preview", "up") and self.is_inline:
                command += (running.enter_context(inline_host(self.program)),)
            return self.run(*command)

    def join_nodes(self):
        Machines(self.kubernetes, self.cloud_file).join()

    def must(self, operation, *flags):
        result = self.attempt(operation, *flags)
        assert result.ok, "\n".join(line[:400] for line in result.text.splitlines() if "error" in line)
        return result

    def state(self):
        return self.run("stack", "export", "--stack", self.name).json

    @property
    def cloud(self):
        return Cloud(self.cloud_file)

    def meddle(self):
        return opened(self.cloud_file)

    def pools(self):
        """The live pools under `gpupools:pools`, by their names there."""
        found = self.cloud.all("AgentPool") + self.cloud.all("VirtualMachineScaleSet")
        return {pool["tags"]["gpupools-pool"]: pool for pool in found if pool.get("mode") != "System"}
