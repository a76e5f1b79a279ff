name: kuberay
version: v1.6.2
source:
  go:
    module: github.com/ray-project/kuberay/ray-operator
buildSeconds: 100
manifests: [config/default]
kueueFrameworks: [ray.io/raycluster, ray.io/rayjob]
objects:
  # Its chart grants this for a batch scheduler, and its kustomization does not.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: batch-conformance-kuberay-volcano}
    rules:
      - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [get, list, watch, create, update, delete]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: batch-conformance-kuberay-volcano}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: batch-conformance-kuberay-volcano}
    subjects: [{kind: ServiceAccount, namespace: default, name: kuberay-operator}]
programs:
  kuberay:
    package: .
    imageFile: /manager
    command:
      - ${program}
      - --metrics-addr=0
      - --health-probe-bind-address=127.0.0.1:${port.health}
    env:
      GOGC: 400
      # Without a proxy it would ask the machine's resolver for each head Pod's Service.
      HTTP_PROXY: ${rayDashboard}
      # The init container that it would add waits for a real head, and requests what Kueue does not charge.
      ENABLE_INIT_CONTAINER_INJECTION: "false"
    args: [--enable-leader-election=false, --reconcile-concurrency=4]
    optionalArgs: [--qps=500, --burst=1000]
    ready: http://127.0.0.1:${port.health}/readyz
