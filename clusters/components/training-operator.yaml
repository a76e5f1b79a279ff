name: training-operator
version: v1.9.4
source:
  go:
    module: github.com/kubeflow/training-operator
buildSeconds: 90
manifests: [manifests/overlays/standalone]
omit:
  - kind: CustomResourceDefinition
    name: mpijobs.kubeflow.org
    why: it collides with mpi-operator's
kueueFrameworks: [kubeflow.org/tfjob, kubeflow.org/pytorchjob]
programs:
  training-operator:
    package: ./cmd/training-operator.v1
    imageFile: /manager
    command:
      - ${program}
      - --metrics-bind-address=0
      - --health-probe-bind-address=127.0.0.1:${port.health}
      - --webhook-server-port=${port.webhook}
      - --pytorch-init-container-template-file=${clusters}/pytorch-init-container.yaml
    env: {GOGC: 400, MY_POD_NAMESPACE: "${namespace}"}
    args: [--enable-scheme=tfjob, --enable-scheme=pytorchjob, --kube-api-qps=500, --kube-api-burst=1000]
    ready: http://127.0.0.1:${port.health}/readyz
    webhook: {secret: training-operator-webhook-cert, caName: training-operator-ca}
    # If its cache lacks a PodGroup that it has just made, only that PodGroup's next change has it make the Pods.
    wakesOnPodGroups: true
    fixedCertDir: /tmp/k8s-webhook-server/serving-certs
