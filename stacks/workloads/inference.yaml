# An example, checked against the prod stack's pools in every preview. gpupools does not deploy it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  replicas: 10
  selector:
    matchLabels: {app: inference}
  template:
    metadata:
      labels: {app: inference}
    spec:
      nodeSelector: {gpupools/pool: infer}
      containers:
        - name: server
          image: registry.example.com/inference:1
          resources:
            requests: {cpu: 2, memory: 16Gi}
            limits: {nvidia.com/gpu: 1} # one MIG instance; the API server adds the toleration
