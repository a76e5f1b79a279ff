name: appwrapper
version: v1.2.0
source:
  go:
    module: github.com/project-codeflare/appwrapper
buildSeconds: 80
manifests: [config/default]
kueueFrameworks: [workload.codeflare.dev/appwrapper]
objects:
  # It reads its configuration from the API server, not from a file.
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: batch-conformance, namespace: appwrapper-system}
    data:
      config.yaml: '{controllerManager: {leaderElection: false, health: {bindAddress: ":8081"}}}'
programs:
  appwrapper:
    package: ./cmd
    command: ["${program}"]
    image: quay.io/ibm/appwrapper:${version}
    imageFile: /manager
    env: {GOGC: 400, NAMESPACE: "${namespace}"}
    args: [--config=batch-conformance]
    webhook: {secret: appwrapper-webhook-server-cert, caName: appwrapper-ca}
    fixedPort: 9443
    fixedCertDir: /tmp/k8s-webhook-server/serving-certs
