# Without the user's programs and manifests, this is Volcano's CRDs alone, generated from its API types.
name: volcano
version: v1.14.0
source:
  go:
    module: volcano.sh/apis
    crds:
      generator: sigs.k8s.io/controller-tools/cmd/controller-gen@v0.20.0
      packages: [./pkg/apis/scheduling/v1beta1]
releaseManifests: https://raw.githubusercontent.com/volcano-sh/volcano/${version}/installer/volcano-development.yaml
omit:
  - {kind: MutatingWebhookConfiguration, localOnly: true, why: Volcano's admission server is not run}
  - {kind: ValidatingWebhookConfiguration, localOnly: true, why: Volcano's admission server is not run}
  - {kind: Job, localOnly: true, why: Volcano's admission server is not run}
programs:
  volcano-scheduler:
    deployment: volcano-scheduler
    command:
      - ${program}
      - --kubeconfig=${kubeconfig}
      - --scheduler-conf=${config}
      - --leader-elect=false
      - --cache-dumper=false
    args: [--schedule-period=200ms]
    config: {configMap: volcano-scheduler-configmap}
  volcano-controllers:
    deployment: volcano-controllers
    command: ["${program}", "--kubeconfig=${kubeconfig}", --leader-elect=false]
    env: {KUBE_POD_NAMESPACE: "${namespace}"}
    args: [--kube-api-qps=500, --kube-api-burst=1000]
