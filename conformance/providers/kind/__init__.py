"""The `kind` provider: real kubelets in containers, with the controllers as Deployments."""
