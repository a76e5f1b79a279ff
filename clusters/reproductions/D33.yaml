# Written by `make reproductions`.
test: quota.reclaimed/jobset/none/restart
message: "expected: the ClusterQueue is charged 40m of cpu\nobserved: JobSet t0c674b23-job3 [Suspended=False (ResumeJobs), RestartingJobSet=False (JobsReady)]\n          Workload jobset-t0c674b23-job3-12f18 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Job t0c674b23-job3-workers-1\n          Job t0c674b23-job3-workers-0\n          Job t0c674b23-job3-workers-2\n          Job t0c674b23-job3-driver-0\n          Pod t0c674b23-job3-driver-0-0-cmxxn [Running, on t0c674b23-node-0]\n          Pod t0c674b23-job3-workers-0-0-85qvc [Running, on t0c674b23-node-0]\n          Pod t0c674b23-job3-workers-1-0-xxl7n [Running, on t0c674b23-node-0]\n          Pod t0c674b23-job3-workers-2-0-x6pld [Running, on t0c674b23-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  jobset: v0.12.0
options:
- --job=jobset
- --gang-scheduler=none
steps:
  namespace: conformance-d33
  selector: batch-conformance.test/test=d33
  watched: workload.kueue.x-k8s.io,jobset.jobset.x-k8s.io,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d33, labels: {batch-conformance.test/test: d33}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d33-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d33-node-0, batch-conformance.test/flavor: d33-flavor2, batch-conformance.test/test: d33}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d33-flavor2, labels: {batch-conformance.test/test: d33}}, spec: {nodeLabels: {batch-conformance.test/flavor: d33-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d33-queue1, labels: {batch-conformance.test/test: d33}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d33}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d33-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d33}, namespace: conformance-d33}, spec: {clusterQueue: d33-queue1}}
    - {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {suspend: false, replicatedJobs: [{name: driver, replicas: 1, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d33]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d33, batch-conformance.test/job: d33-job3, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}}}, {name: workers, replicas: 3, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d33]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d33, batch-conformance.test/job: d33-job3, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}}}], failurePolicy: {maxRestarts: 1}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d33}, annotations: {}, name: d33-job3, namespace: conformance-d33}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'jobset-d33-job3-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - pod1=$(pick pod 'd33-job3-workers-0-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d33-job3-workers-0-0-sprrx succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod2=$(pick pod 'd33-job3-workers-1-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d33-job3-workers-1-0-mn8mp succeeded'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - await pods_have_started 2
  - settle
  - pod3=$(pick pod 'd33-job3-workers-2-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d33-job3-workers-2-0-cp7ln failed'
  - 'change pod "$pod3" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
