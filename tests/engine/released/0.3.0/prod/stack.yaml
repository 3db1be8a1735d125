# yaml-language-server: $schema=../schema/stack.schema.json
# A production cluster. It is protected: an edit that would replace it fails at preview.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kubernetesVersion: "1.36"
    gpuStack: operator # NVIDIA's GPU Operator owns the drivers
    system: {count: 3, zones: [1, 2, 3], dedicated: true}
    maintenanceWindow: {day: Sunday, start: "02:00"} # when nodes may be reimaged, in UTC
    health: true # a node with a faulty GPU is emptied and repaired
    tags: {environment: prod}
    # Set these before the first `pulumi up`:
    # access:
    #   adminGroups: [<object ID of an Entra group with your team and your CI identity>]
    #   authorizedIpRanges: [<the addresses they connect from>]
  gpupools:pools:
    cpu:
      vmSize: Standard_D8ds_v5
      minCount: 2
      maxCount: 10
      zones: [1, 2, 3]
    train: # whole A100s
      vmSize: Standard_NC24ads_A100_v4
      minCount: 0
      maxCount: 4
    infer: # each A100 as seven isolated 10 GB GPUs
      vmSize: Standard_NC24ads_A100_v4
      minCount: 1
      maxCount: 2
      mig: 1g.10gb
    batch: # cheap, and Azure may take the nodes back
      vmSize: Standard_NC4as_T4_v3
      minCount: 0
      maxCount: 8
      spot: true
  gpupools:workloads: # your manifests: a preview fails if one no longer fits
    - stacks/workloads/*.yaml
encryptionsalt: v1:QnoUUkjx1+Y=:v1:8PVszTp0D2uv5A0N:08Kffxo7f6z1K84mWfKqBieZtfXbaw==
