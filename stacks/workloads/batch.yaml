# An example, checked against the prod stack's pools in every preview. gpupools does not deploy it.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: embeddings
spec:
  schedule: "0 1 * * *"
  jobTemplate:
    spec:
      parallelism: 4
      template:
        spec:
          restartPolicy: OnFailure
          nodeSelector: {gpupools/pool: batch}
          tolerations: # spot nodes take only pods that accept eviction
            - {key: kubernetes.azure.com/scalesetpriority, value: spot, effect: NoSchedule}
          containers:
            - name: embed
              image: registry.example.com/embeddings:1
              resources:
                requests: {cpu: 3, memory: 16Gi}
                limits: {nvidia.com/gpu: 1}
