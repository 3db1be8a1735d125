# yaml-language-server: $schema=../schema/stack.schema.json
# kubeadm on VMs, with one scale set per pool. See docs/guides/self-managed.md.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kind: vmss
    kubernetesVersion: "1.36"
    system: {count: 3, zones: [1, 2, 3]} # the control plane
    access:
      # Any address may try the API server, as on AKS. Narrow this to yours, and keep the one that runs Pulumi.
      authorizedIpRanges: [0.0.0.0/0]
  gpupools:pools:
    cpu:
      vmSize: Standard_D4ds_v5
      minCount: 1
      maxCount: 5
    t4: # its custom data installs the driver and the toolkit
      vmSize: Standard_NC4as_T4_v3
      minCount: 1
      maxCount: 4
      customData: # yours is merged with ours
        packages: [nfs-common]
    a100: # the GPU Operator installs them, and partitions the GPU
      vmSize: Standard_NC24ads_A100_v4
      minCount: 0
      maxCount: 2
      spot: true
      gpuStack: operator
      mig: 3g.40gb
encryptionsalt: v1:J+hHomlIGWs=:v1:PTgE55PiDU5miUz4:JQl3Dq9yCFVjp2WV83tNxYvgyYYCbg==
