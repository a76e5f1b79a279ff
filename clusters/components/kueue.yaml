name: kueue
version: v0.17.8
source:
  go:
    module: sigs.k8s.io/kueue
buildSeconds: 150
manifests: [config/default]
omit:
  - kind: APIService
    why: tests call the visibility API directly, and namespaces cannot be deleted while it does not answer
unsupported:
  - versions: {kueue: ">=0.17", mpi-operator: "<0.8"}
    why: Kueue documents mpi-operator v0.8.0 as its minimum
  - versions: {kueue: ">=0.20.dev0", trainer: "<2.3"}
    why: Kueue v0.20 needs Trainer v2.3, whose runtime patches merge differently (kubernetes-sigs/kueue#14504)
programs:
  kueue:
    package: ./cmd/kueue
    command: ["${program}", "--config=${config}"]
    image: registry.k8s.io/kueue/kueue:${version}
    imageFile: /manager
    env: {GOGC: 400}
    args: [--zap-log-level=2]
    ready: http://127.0.0.1:${port.health}/readyz
    webhook: {secret: kueue-webhook-server-cert, caName: kueue-ca}
    config:
      configMap: kueue-manager-config
      featureGates: featureGates
      featureGatesIn:
        DynamicResourceAllocation: ["<0.18"]
        KueueDRAIntegration: [">=0.18.0"]
        FinishOrphanedWorkloads: [">=0.16.6, <0.17", ">=0.17.1"]
        TASHandleOverlappingFlavors: [">=0.16.9, <0.17", ">=0.17.4, <0.18", ">=0.18.0"]
        TASReplaceNodeDueToNotReadyOverFixedTime: [">=0.17.8, <0.18", ">=0.18.4"]
      patch:
        clientConnection: {qps: 500, burst: 1000}
        featureGates: {VisibilityOnDemand: false}
        leaderElection: {leaderElect: false}
      localPatch:
        health: {healthProbeBindAddress: "127.0.0.1:${port.health}"}
        metrics: {bindAddress: "127.0.0.1:${port.metrics}"}
        webhook: {host: 127.0.0.1, port: "${port.webhook}", certDir: "${certDir}"}
objects:
  # Kueue runs its provisioning controller only where this kind is served. A test plays the cluster autoscaler.
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: provisioningrequests.autoscaling.x-k8s.io
    spec:
      group: autoscaling.x-k8s.io
      scope: Namespaced
      names: {kind: ProvisioningRequest, plural: provisioningrequests}
      versions:
        - name: v1
          served: true
          storage: true
          subresources: {status: {}}
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
