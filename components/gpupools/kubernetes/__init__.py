"""ComponentResources in Kubernetes. They translate a plan and decide nothing."""
