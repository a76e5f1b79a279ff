"""The `existing` provider: a cluster that the user already has, and may share with others."""
