name: trainer
version: v2.2.0
requires: [jobset]
source:
  go:
    module: github.com/kubeflow/trainer/v2
buildSeconds: 80
# The parts of manifests/overlays/manager, which would also download a JobSet of its own.
namespace: kubeflow-system
manifests: [manifests/base/crds, manifests/base/manager, manifests/base/rbac, manifests/base/webhook]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: kubeflow-system}}
  - {apiVersion: v1, kind: Secret, metadata: {name: kubeflow-trainer-webhook-cert, namespace: kubeflow-system}}
kueueFrameworks: [trainer.kubeflow.org/trainjob]
programs:
  trainer:
    package: ./cmd/trainer-controller-manager
    command: ["${program}", "--config=${config}"]
    image: ghcr.io/kubeflow/trainer/trainer-controller-manager:${version}
    imageFile: /manager
    env: {GOGC: 400}
    ready: http://127.0.0.1:${port.health}/readyz
    webhook: {secret: kubeflow-trainer-webhook-cert, caName: kubeflow-trainer-ca}
    config:
      configMap: kubeflow-trainer-config
      patch:
        clientConnection: {qps: 500, burst: 1000}
        leaderElection: {leaderElect: false}
      localPatch:
        health: {healthProbeBindAddress: "127.0.0.1:${port.health}"}
        metrics: {bindAddress: "0"}
        webhook: {host: 127.0.0.1, port: "${port.webhook}"}
        certManagement: {enable: false}
