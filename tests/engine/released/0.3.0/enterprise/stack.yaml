# yaml-language-server: $schema=../schema/stack.schema.json
# A private cluster in a locked-down subscription. Replace every ID and address with yours: see docs/guides/enterprise.md.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kubernetesVersion: "1.36"
    resourceGroup: ml-platform # it exists already, and is never deleted
    network:
      subnetId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/spoke/subnets/gpu
      outboundType: userDefinedRouting # the subnet's route table leads to your firewall
    access:
      private: true # so Pulumi must run inside the network
      privateDnsZoneId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/privateDnsZones/privatelink.eastus2.azmk8s.io
      # adminGroups: [<object ID of an Entra group with your team and your CI identity>]
    acknowledge: [dns-zone-link] # says that the zone is linked to the subnet's VNet
    proxy: # a change here reimages every node
      url: http://proxy.example.com:3128
      noProxy: [10.0.0.0/8, example.com, contoso.azurecr.io, contoso.eastus2.data.azurecr.io]
      # trustedCa: | # if the proxy inspects TLS
      #   -----BEGIN CERTIFICATE-----
    mirror: # `gpupools preview enterprise` lists what it must hold
      images: contoso.azurecr.io
      charts: oci://contoso.azurecr.io/charts
    registries: # lets the nodes pull from the mirror
      - /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shared/providers/Microsoft.ContainerRegistry/registries/contoso
    diskEncryptionSetId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shared/providers/Microsoft.Compute/diskEncryptionSets/nodes
    logAnalyticsWorkspaceId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/shared/providers/Microsoft.OperationalInsights/workspaces/audit
    overrides:
      addonProfiles:
        azurepolicy: {enabled: true}
  gpupools:pools:
    cpu:
      vmSize: Standard_D8ds_v5
      minCount: 1
      maxCount: 5
    infer: # AKS installs the driver
      vmSize: Standard_NC4as_T4_v3
      minCount: 0
      maxCount: 4
    train: # NVIDIA's GPU Operator builds the driver, with kernel headers that it fetches through the proxy
      vmSize: Standard_NC24ads_A100_v4
      gpuStack: operator
      minCount: 0
      maxCount: 2
encryptionsalt: v1:H7uohdn5uEI=:v1:1Nd1dxib91nP8OcR:FvHonVehROLhi2tIFrwlbv8BwKLFUg==
