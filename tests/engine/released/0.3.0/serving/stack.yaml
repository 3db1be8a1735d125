# yaml-language-server: $schema=../schema/stack.schema.json
# A model server on spot A100s, and on regular ones when Azure has no spot capacity. See docs/guides/serving.md.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kubernetesVersion: "1.36"
    maintenanceWindow: {day: Sunday, start: "02:00"} # when nodes may be reimaged, in UTC
    metrics: {scrape: azure-monitor} # GPU metrics in Azure's managed Prometheus
  gpupools:pools:
    spot:
      vmSize: Standard_NC24ads_A100_v4
      minCount: 0
      maxCount: 4
      spot: true
      priority: 100 # the autoscaler tries the highest first
    ondemand:
      vmSize: Standard_NC24ads_A100_v4
      minCount: 0 # with 1, one replica outlasts the eviction of every spot node
      maxCount: 4
      priority: 50
  gpupools:workloads: # a preview fails if one no longer fits, and warns if one cannot fall back
    - stacks/workloads/serving/*.yaml
encryptionsalt: v1:W8CU6mZqvrM=:v1:SGwHWMg3GrFQT+VT:CaP3/vf//D/lrB2nO2cGNAKjismjHw==
