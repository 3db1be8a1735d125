"""A new AKS cluster."""

from __future__ import annotations

import pulumi
from pulumi_azure_native import authorization, containerservice

from gpupools.azure import aks_drift, aks_profiles
from gpupools.azure.aks_access import user_kubeconfig
from gpupools.azure.aks_live import live_cluster, live_pool, refuse_impossible_upgrades
from gpupools.azure.aks_pool import AksPool
from gpupools.azure.group import Group, Identity
from gpupools.azure.host import Host
from gpupools.azure.mock_safe import with_untyped_identity
from gpupools.azure.network import Network
from gpupools.azure.retries import with_retry_count
from gpupools.azure.roles import Role, grant, scope_name
from gpupools.plan.model import ClusterPlan, PoolPlan
from gpupools.plan.naming import dns_label
from gpupools.plan.network import vnet_of


class AksCluster(Host):
    def __init__(self, name: str, plan: ClusterPlan, opts: pulumi.ResourceOptions) -> None:
        super().__init__("gpupools:index:AksCluster", name, opts)
        self._prefix, self._plan = name, plan
        self._live = live_cluster(plan, self)
        refuse_impossible_upgrades(plan, self._live)
        # Azure refuses to change a range that is in use, so that takes a new group, with everything in it.
        ranges = [plan.network.vnet_cidr, plan.network.subnet_cidr]
        rebuild = pulumi.ResourceOptions(parent=self, replacement_trigger=ranges, delete_before_replace=True)
        self._group = group = Group(name, plan, rebuild)
        self.resource_group = group.name
        self._identity = Identity(name, plan, group, self)
        self._subnet_id, network_grant, egress_ip = self._network()
        # On the group and ahead of the cluster, so the five minutes it takes to apply pass during creation.
        deployer = authorization.get_client_config_output(opts=pulumi.InvokeOutputOptions(parent=self)).object_id
        admin = grant(f"{name}-deployer", Role.AKS_CLUSTER_ADMIN, group.id, deployer, principal=None, parent=self)
        cluster = self._cluster(egress_ip, depends_on=[network_grant, admin])
        self.owner, self.identifier, self.cluster_name = cluster, cluster.id, cluster.name
        self.kubeconfig = user_kubeconfig(group.name, cluster.name, self)
        self.ready = [cluster, *self._maintenance(cluster)]
        self._registry_grants(cluster)
        self.register_outputs({"clusterName": self.cluster_name})

    def add_pool(self, name: str, pool: PoolPlan, opts: pulumi.ResourceOptions) -> pulumi.Resource:
        live, subnet_id = live_pool(pool, self._live), pool.settings.subnet_id or self._subnet_id
        tags = with_retry_count(pool.tags, live)
        own = pulumi.ResourceOptions(
            depends_on=[*self.ready, *self._identity.grants_for(pool)],
            ignore_changes=aks_drift.ignored_by_pool(pool, tags, live),
        )
        return AksPool(name, pool, self, subnet_id, tags, opts.merge(own)).resource

    def _network(self) -> tuple[pulumi.Input[str], pulumi.Resource, pulumi.Output[str | None] | None]:
        settings, name = self._plan.settings, self._prefix
        subnet_id: pulumi.Input[str] | None = settings.network.subnet_id
        scope: pulumi.Input[str]
        egress_ip = None
        if subnet_id is None:
            network = Network(name, self._plan, self._group, pulumi.ResourceOptions(parent=self))
            subnet_id, scope, egress_ip = network.nodes.id, network.vnet.id, network.egress_ip
        elif settings.access.private:  # AKS links its private DNS zone to the whole VNet
            scope = pulumi.Output.from_input(subnet_id).apply(vnet_of)
        else:
            scope = subnet_id
        return subnet_id, self._identity.grant(name, Role.NETWORK_CONTRIBUTOR, scope), egress_ip

    def _cluster(
        self, egress_ip: pulumi.Output[str | None] | None, depends_on: list[pulumi.Resource]
    ) -> containerservice.ManagedCluster:
        plan, settings = self._plan, self._plan.settings
        assert plan.system is not None
        return with_untyped_identity(containerservice.ManagedCluster)(
            f"{self._prefix}-aks",
            resource_name_=plan.name,
            dns_prefix=dns_label(plan.name, 54),
            node_resource_group=plan.node_resource_group,
            kubernetes_version=settings.kubernetes_version,
            sku=containerservice.ManagedClusterSKUArgs(name="Base", tier=settings.tier),
            support_plan="AKSLongTermSupport" if settings.tier == "Premium" else "KubernetesOfficial",
            identity=containerservice.ManagedClusterIdentityArgs(
                type=containerservice.ResourceIdentityType.USER_ASSIGNED,
                user_assigned_identities=[self._identity.resource.id],
            ),
            enable_rbac=True,
            disable_local_accounts=True,
            aad_profile=containerservice.ManagedClusterAADProfileArgs(
                managed=True, enable_azure_rbac=True, admin_group_object_ids=settings.access.admin_groups
            ),
            oidc_issuer_profile=containerservice.ManagedClusterOIDCIssuerProfileArgs(enabled=True),
            security_profile=containerservice.ManagedClusterSecurityProfileArgs(
                workload_identity=containerservice.ManagedClusterSecurityProfileWorkloadIdentityArgs(enabled=True)
            ),
            # Pulumi owns the version; any channel forbids upgrading the control plane alone.
            auto_upgrade_profile=containerservice.ManagedClusterAutoUpgradeProfileArgs(
                upgrade_channel="none", node_os_upgrade_channel=settings.node_os_upgrade_channel
            ),
            api_server_access_profile=aks_profiles.api_access(settings.access, egress_ip),
            network_profile=aks_profiles.network(plan),
            auto_scaler_profile=aks_profiles.autoscaler(settings.autoscaler),
            agent_pool_profiles=[aks_profiles.system_pool(plan.system, self._subnet_id)],
            resource_group_name=self.resource_group,
            location=plan.location,
            tags=with_retry_count(aks_drift.tags(plan), self._live),
            opts=pulumi.ResourceOptions(
                parent=self,
                depends_on=depends_on,
                protect=settings.protect or None,
                # The provider previews some of these as updates, which Azure would then refuse.
                replacement_trigger=plan.fixed,
                delete_before_replace=True,
                ignore_changes=aks_drift.ignored_changes(plan, self._live),
                hooks=self.hooks,
            ),
        )

    def _maintenance(self, cluster: containerservice.ManagedCluster) -> list[pulumi.Resource]:
        window = self._plan.settings.maintenance_window
        if window is None:
            return []
        return [
            containerservice.MaintenanceConfiguration(
                f"{self._prefix}-node-os",
                config_name="aksManagedNodeOSUpgradeSchedule",
                resource_group_name=self.resource_group,
                resource_name_=cluster.name,
                maintenance_window=aks_profiles.maintenance(window),
                opts=pulumi.ResourceOptions(parent=self, deleted_with=cluster, hooks=self.hooks),
            )
        ]

    def _registry_grants(self, cluster: containerservice.ManagedCluster) -> None:
        kubelet = cluster.identity_profile.apply(
            lambda profile: (profile["kubeletidentity"].object_id if profile else None) or ""
        )
        for name, registry in {scope_name(self._prefix, id_): id_ for id_ in self._plan.settings.registries}.items():
            grant(name, Role.ACR_PULL, registry, kubelet, principal=cluster, parent=self)
