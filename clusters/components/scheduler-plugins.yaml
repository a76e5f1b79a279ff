name: scheduler-plugins
aliases: [coscheduling]
version: v0.34.7
source:
  go:
    module: sigs.k8s.io/scheduler-plugins
    # Not every module proxy has this one. It serves volume scheduling, which no test uses.
    replace: {k8s.io/csi-translation-lib@v0.34.7: v0.34.1}
buildSeconds: 160
manifests: [config/crd/bases, manifests/install/all-in-one.yaml]
programs:
  coscheduling-scheduler:
    package: ./cmd/scheduler
    # The shipped RBAC is bound to this user.
    user: system:kube-scheduler
    image: registry.k8s.io/scheduler-plugins/kube-scheduler:${version}
    imageFile: /bin/kube-scheduler
    command: ["${program}", "--config=${config}", --secure-port=0]
    env: {GOGC: 400}
    config:
      file: manifests/coscheduling/scheduler-config.yaml
      # A second scheduler beside the default one, so that a Pod which misses it is not gang-scheduled all the same.
      patch:
        clientConnection: {qps: 500, burst: 1000}
        profiles:
          - schedulerName: scheduler-plugins-scheduler
            plugins:
              multiPoint: {enabled: [{name: Coscheduling}]}
              queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: "*"}]}
      localPatch:
        clientConnection: {kubeconfig: "${kubeconfig}"}
  coscheduling-controller:
    package: ./cmd/controller
    # It only writes the status of PodGroups, which neither the scheduler nor an operator reads.
    onlyForGangTests: true
    command: ["${program}", --metricsAddr=0, "--probeAddr=127.0.0.1:${port.health}"]
    env: {GOGC: 400}
    image: registry.k8s.io/scheduler-plugins/controller:${version}
    imageFile: /bin/controller
    args: [--qps=500, --burst=1000]
    ready: http://127.0.0.1:${port.health}/readyz
