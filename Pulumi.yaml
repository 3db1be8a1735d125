name: gpupools
description: Kubernetes clusters on Azure that mix CPU and GPU nodes
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
stackConfigDir: stacks
requiredPulumiVersion: ">=3.272.0"
options:
  # An update of a pool sends the node count in Pulumi's state, so that has to be the one the autoscaler chose.
  refresh: always
config:
  # A resource without our provider must never reach the cluster in your own kubeconfig.
  pulumi:disable-default-providers:
    value: [kubernetes]
