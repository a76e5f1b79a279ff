# Written by `make reproductions`.
test: readiness.recovery/appwrapper/none/recovered
message: "expected: its Workload has PodsReady=False (WaitForRecovery)\nobserved: AppWrapper t79c62cc4-job3 [QuotaReserved=True (Resuming), ResourcesDeployed=True (Resuming), PodsReady=True (SufficientPodsReady), Unhealthy=False (Resuming)]\n          Workload appwrapper-t79c62cc4-job3-eb902 [PodsReady=True (Started), QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Job t79c62cc4-job3-driver\n          Job t79c62cc4-job3-workers\n          Pod t79c62cc4-job3-driver-656v7 [Running, on t79c62cc4-node-0, not ready]\n          Pod t79c62cc4-job3-workers-m4jtb [Running, on t79c62cc4-node-0]\n          Pod t79c62cc4-job3-workers-qsxzs [Running, on t79c62cc4-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  appwrapper: v1.2.0
options:
- --job=appwrapper
- --gang-scheduler=none
config:
  waitForPodsReady:
    timeout: 3600s
    recoveryTimeout: 3600s
    blockAdmission: false
    requeuingStrategy:
      backoffLimitCount: 1
      backoffBaseSeconds: 1
  manageJobsWithoutQueueName: true
steps:
  namespace: conformance-d76
  selector: batch-conformance.test/test=d76
  watched: workload.kueue.x-k8s.io,appwrapper.workload.codeflare.dev,pod
  patience: 21
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d76, labels: {batch-conformance.test/test: d76}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d76-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d76-node-0, batch-conformance.test/flavor: d76-flavor2, batch-conformance.test/test: d76}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d76-flavor2, labels: {batch-conformance.test/test: d76}}, spec: {nodeLabels: {batch-conformance.test/flavor: d76-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d76-queue1, labels: {batch-conformance.test/test: d76}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d76}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d76-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d76}, namespace: conformance-d76}, spec: {clusterQueue: d76-queue1}}
    - {apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, spec: {suspend: false, components: [{template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d76]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d76, batch-conformance.test/job: d76-job3, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d76-job3-driver}}}, {template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d76]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d76, batch-conformance.test/job: d76-job3, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d76-job3-workers}}}]}, metadata: {annotations: {workload.codeflare.dev.appwrapper/failureGracePeriodDuration: 0s, workload.codeflare.dev.appwrapper/retryLimit: '0'}, labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d76}, name: d76-job3, namespace: conformance-d76}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'appwrapper-d76-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1=$(pick pod 'd76-job3-driver-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d76-job3-driver-656v7 unready'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "unready"}}}'''
