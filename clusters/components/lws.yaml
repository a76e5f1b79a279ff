name: lws
aliases: [leaderworkerset]
version: v0.8.0
source:
  go:
    module: sigs.k8s.io/lws
buildSeconds: 80
manifests: [config/default]
kueueFrameworks: [leaderworkerset.x-k8s.io/leaderworkerset]
objects:
  # It needs this under Volcano, and its default manifests leave it out.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: batch-conformance-lws-volcano}
    rules:
      - {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [get, list, watch, create, update, delete]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: batch-conformance-lws-volcano}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: batch-conformance-lws-volcano}
    subjects: [{kind: ServiceAccount, namespace: lws-system, name: lws-controller-manager}]
programs:
  lws:
    package: ./cmd
    command: ["${program}", "--config=${config}"]
    image: registry.k8s.io/lws/lws:${version}
    imageFile: /manager
    env: {GOGC: 400}
    ready: http://127.0.0.1:${port.health}/readyz
    webhook: {secret: lws-webhook-server-cert, caName: lws-ca}
    config:
      configMap: lws-manager-config
      patch:
        leaderElection: {leaderElect: false}
      localPatch:
        health: {healthProbeBindAddress: "127.0.0.1:${port.health}"}
        metrics: {bindAddress: "0"}
        webhook: {host: 127.0.0.1, port: "${port.webhook}", certDir: "${certDir}"}
        internalCertManagement: {enable: false}
