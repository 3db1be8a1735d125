# yaml-language-server: $schema=../schema/stack.schema.json
# 32 H100s that two teams share. docs/guides/training.md goes from this file to a running job.
config:
  azure-native:location: eastus2
  gpupools:cluster:
    kubernetesVersion: "1.36"
    maintenanceWindow: {day: Sunday, start: "02:00"} # when AKS may reimage the nodes that no job holds, in UTC
    health: true # a node with a faulty GPU or link is emptied and repaired, and its job resumes
    queues: # each team can count on its GPUs, and borrows those that the other leaves idle
      vision: {gpus: {train: 16}}
      speech: {gpus: {train: 16}}
  gpupools:pools:
    train:
      vmSize: Standard_ND96isr_H100_v5
      count: 4
      rdma: true # InfiniBand between the nodes
      localNvme: true # each node's local disks, at /scratch
encryptionsalt: v1:WQtx3Da5ZA0=:v1:2mwPhViwmttM/4G0:mI+jSMTb77A+Am6o4auEF1VAWp7VsQ==
