"""GpuCluster, which wires the components together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import pulumi
import pulumi_kubernetes as k8s
from pulumi_azure_native import containerservice

from gpupools import log, sdk
from gpupools.azure.aks.existing_cluster import ExistingAksCluster
from gpupools.azure.aks.extension import add_extension
from gpupools.azure.aks.new_cluster import AksCluster
from gpupools.azure.destroy_guard import DestroyGuard
from gpupools.azure.ledger import Ledger
from gpupools.azure.machines import AzurePools
from gpupools.azure.observe import observe
from gpupools.azure.pool_host import PoolHost, Update
from gpupools.azure.renaming import require_alias
from gpupools.azure.strays import take_up_stray
from gpupools.azure.vmss.kubeadm_cluster import KubeadmCluster
from gpupools.config.cluster import ClusterSettings
from gpupools.config.parse import parse_settings
from gpupools.config.pool import PoolSettings
from gpupools.findings import Finding, counted, errors_in
from gpupools.kubernetes.access import await_access_hook
from gpupools.kubernetes.gate import Dependencies, Gate
from gpupools.kubernetes.installer import OWN_PROVIDER, Installer, PoolFacts
from gpupools.kubernetes.second_plugin import second_plugin_gate
from gpupools.listener import announced
from gpupools.plan.addon import Stage
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.renaming import former_names, with_aliased_children
from gpupools.reports.running_pods import waiting
from gpupools.review import Review, review
from gpupools.transition import transition
from gpupools.transition.software import next_software


class GpuCluster(pulumi.ComponentResource):
    """A cluster, its pools and their GPU software.

    `cluster` and `pools` take the typed settings, or mappings in camelCase or snake_case. Bad settings raise
    `pulumi.RunError`, listing every problem, before any resource is registered.
    """

    kubeconfig: pulumi.Output[str]
    cluster_name: pulumi.Output[str]
    resource_group: pulumi.Output[str]
    cluster_id: pulumi.Output[str | None]
    oidc_issuer_url: pulumi.Output[str | None]
    kubelet_object_id: pulumi.Output[str | None]
    node_resource_group: pulumi.Output[str | None]
    subnet_id: pulumi.Output[str | None]
    pools: dict[str, dict[str, Any]]
    resource: containerservice.ManagedCluster | None  # only for an AKS cluster that this component makes
    pool_resources: dict[str, pulumi.CustomResource]  # each pool's agent pool or scale set
    pool_ready: dict[str, list[pulumi.Resource]]  # for `depends_on`: the pool, its GPU software and its smoke test
    provider: k8s.Provider

    def __init__(
        self,
        name: str,
        *,
        location: str | None,
        cluster: ClusterSettings | Mapping[str, Any],
        pools: Mapping[str, PoolSettings | Mapping[str, Any]],
        opts: pulumi.ResourceOptions | None = None,
        _review: Review | None = None,  # of these same settings, from program.main, so that they are planned once
    ) -> None:
        result = _review or review(
            announced(name, parse_settings(location, {"cluster": cluster, "pools": pools}, snake_case=True)),
            pulumi.get_stack(),
            name,
        )
        if result.plan is None:
            raise refusal(result.findings)
        guard = DestroyGuard()
        super().__init__("gpupools:index:GpuCluster", name, None, with_aliased_children(name, guard.watching(opts)))
        self._prefix, self._plan = name, result.plan
        host_class = _host_class(self._plan)
        self._update = self._plan_update(host_class, opts, result.findings)
        self._host = host_class(name, self._plan, self._update, self)
        self.provider = self._kubernetes_provider("kubernetes")
        self.resource, self.pool_resources, self.pool_ready = self._host.resource, {}, {}
        self._deploy()
        guard.close(name, self._plan, self._host, self)

        self.kubeconfig = self._host.kubeconfig
        self.cluster_name = self._host.cluster_name
        self.resource_group = self._host.resource_group
        self.cluster_id = self._host.cluster_id
        self.oidc_issuer_url = self._host.oidc_issuer_url
        self.kubelet_object_id = self._host.kubelet_object_id
        self.node_resource_group = self._host.node_resource_group
        self.subnet_id = self._host.subnet_id
        self.pools = {pool.name: pool.outputs() for pool in self._plan.pools.values()}
        self.register_outputs(self.outputs())

    def outputs(self) -> dict[str, Any]:
        return {
            "kubeconfig": self.kubeconfig,
            "clusterName": self.cluster_name,
            "resourceGroup": self.resource_group,
            "clusterId": self.cluster_id,
            "oidcIssuerUrl": self.oidc_issuer_url,
            "kubeletObjectId": self.kubelet_object_id,
            "nodeResourceGroup": self.node_resource_group,
            "subnetId": self.subnet_id,
            "pools": self.pools,
        }

    def _plan_update(
        self, host_class: type[PoolHost], opts: pulumi.ResourceOptions | None, warnings: list[Finding]
    ) -> Update:
        """Looks at what runs, and raises every refusal of the update at once."""
        observed = observe(self._plan, self._prefix, former_names(opts), self)
        if not observed.state.is_mocked:
            sdk.lift_thread_limit()
        named = observed.plan  # pools that run may keep an older name
        self._plan = replace(self._plan, system=named.system, pools=named.pools, addons=named.addons)
        require_alias(observed, self._prefix, self, opts)
        digests = {name: each.digest(observed.known) for name, each in host_class.requests(self._plan).items()}
        decided = transition(observed.running, observed.plan, digests)
        if errors_in(decided.findings):
            raise refusal(decided.findings)
        log.warn([*warnings, *decided.findings], self._plan.settings.acknowledge, self)
        for step in decided.steps:
            if step.kind.is_disruptive:
                pulumi.log.info(f"{step} {waiting(self._plan)}", self)
        self._software = next_software(observed.running.record.software, self._plan)
        ledger = Ledger(self._prefix, replace(decided.record, software=self._software), digests, self)
        pools = AzurePools(self._plan, observed.running, self)
        self._gate = Gate(
            self._prefix, self._plan, decided, pools, ledger.anchor, self, is_mocked=observed.running.is_mocked
        )
        return Update(observed, decided, ledger, await_access_hook, self._gate.enter, self._gate.on_failure)

    def _kubernetes_provider(self, name: str, *former_names: str, **settings: Any) -> k8s.Provider:
        aliases = [pulumi.Alias(name=f"{self._prefix}-{each}") for each in former_names]
        return k8s.Provider(
            f"{self._prefix}-{name}",
            kubeconfig=self._host.kubeconfig,
            cluster_identifier=self._host.identifier,  # so that new credentials never replace what it deployed
            enable_config_map_mutable=True,
            **settings,
            opts=pulumi.ResourceOptions(parent=self, depends_on=self._host.ready, aliases=aliases),
        )

    def _deploy(self) -> None:
        """The add-ons, the pools and the gate's stages, in the order in which they come up."""
        host, decided = self._host, self._update.transition
        cleared = self._gate.enter(host.kubeconfig)
        inside = pulumi.ResourceOptions(
            parent=self, provider=self.provider, deleted_with=host.owner, depends_on=cleared
        )
        self._installer = Installer(
            self._prefix,
            self._plan.addons,
            host.late_values,
            self._update.observed.state,
            host.kubeconfig,
            inside,
            self._plan.settings.acknowledge,
            partial(add_extension, self._prefix, host),
            self._update.ledger.owner,
            self._software.revisions,
            cache(partial(self._kubernetes_provider, "addons", "secret-editor", **OWN_PROVIDER)),
        )
        host.admit_machines(after=self._install_for_cluster(Stage.BOOTSTRAP, []))
        self._install_for_cluster(Stage.BEFORE_POOL, host.ready)
        emptied = self._gate.before_pools([*host.ready, *cleared])
        working: list[pulumi.Resource] = []
        attended: Dependencies = []
        for key, change in decided.pools.items():
            pool = self._plan.node_pools[key]
            shrinking = (change.deleted_first or change.running).name
            ready = self._add_pool(pool, [*cleared, *emptied.get(shrinking, [])])
            attended += self._gate.attend(change, ready)
            # An adopted pool works already, and `pulumi state delete` can let go only of what nothing depends on.
            if not pool.is_adopted or decided.gate.after_pools:
                working += ready
        for stray in decided.strays:
            take_up_stray(self._prefix, stray, self._plan, host, self)
        self._install_for_cluster(Stage.AFTER_POOL, [*host.ready, *working])
        steering = [
            resource
            for addon in self._plan.addons
            if addon.is_needed_to_hand_over
            for resource in self._installer.for_cluster(addon.name).resources
        ]
        self._gate.after_pools([*host.ready, *cleared, *working, *steering, *attended])

    def _install_for_cluster(self, stage: Stage, after: list[pulumi.Resource]) -> list[pulumi.Resource]:
        """Returns those of the resources that a machine needs in order to join. In an upgrade, it waits for all."""
        needed_to_join: list[pulumi.Resource] = []
        for addon in self._plan.addons:
            if addon.stage is stage and not addon.is_on_demand:
                installed = self._installer.for_cluster(addon.name, after)
                if addon.is_needed_to_join or self._update.transition.control_plane.is_upgrade:
                    needed_to_join += installed.resources
        return needed_to_join

    def _add_pool(self, pool: PoolPlan, cleared: Dependencies) -> list[pulumi.Resource]:
        """Returns what must be done before the pool counts as working."""
        change = self._update.transition.pools[pool.name]
        addons = [addon for addon in pool.addons if change.entry.is_proved or not addon.is_on_demand]
        facts = PoolFacts(rebuilds=change.entry.rebuilds)

        def install(stage: Stage, after: list[pulumi.Resource]) -> list[pulumi.Resource]:
            at_stage = (addon for addon in addons if addon.stage is stage and not addon.is_the_users)
            installed = [self._installer.install(addon, after, facts) for addon in at_stage]
            return [resource for each in installed for resource in each.resources]

        gates = []
        if pool.is_adopted and pool.gpu_software:
            gates.append(second_plugin_gate(self._prefix, pool, self._host.kubeconfig, self))
        software = install(Stage.BEFORE_POOL, gates)
        restarted = self._gate.await_daemons(pool.azure_name, software)
        nodes = self._host.add_pool(f"{self._prefix}-{pool.name}", pool, self, [*software, *cleared, *restarted])
        working = [nodes, *install(Stage.AFTER_POOL, [nodes])]
        if not pool.is_system:
            self.pool_resources[pool.name], self.pool_ready[pool.name] = nodes, [*software, *working]
        return working


def _host_class(plan: ClusterPlan) -> type[PoolHost]:
    return ExistingAksCluster if plan.is_existing else AksCluster if plan.is_aks else KubeadmCluster


def refusal(findings: Iterable[Finding]) -> pulumi.RunError:
    errors = errors_in(findings)
    heading = f"gpupools found {counted(len(errors), 'problem')} and changed nothing:"
    return pulumi.RunError("\n  ".join([heading, *map(str, errors)]))
