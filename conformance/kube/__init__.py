"""The Kubernetes API: the only package that talks to an API server."""
