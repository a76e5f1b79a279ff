resources: [crd.yaml, rbac.yaml, manager.yaml, webhook.yaml]
