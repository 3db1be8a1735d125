# yaml-language-server: $schema=../schema/stack.schema.json
# A small cluster to try things on. Its GPU node runs only while a pod asks for a GPU.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kubernetesVersion: "1.36"
    tier: Free
    protect: false # so that `pulumi destroy` works
    system: {count: 1} # also runs your CPU workloads
  gpupools:pools:
    t4:
      vmSize: Standard_NC4as_T4_v3
      minCount: 0 # with 1, `pulumi up` also runs a CUDA kernel on the pool
      maxCount: 2
encryptionsalt: v1:DNojbLtU6OU=:v1:XnwJSBe4xH+WjZ6J:BrgyMbBPHLw52SpptG9ljoxzDnl0UA==
