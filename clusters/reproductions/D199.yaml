# Written by `make reproductions`.
test: quota.elastic/job/none/evicted-while-growing
message: "expected: the job is suspended, and its status says so\nobserved: Job t4af896e0-job3 [Suspended=False (JobResumed)]\n          Workload job-t4af896e0-job3-9f53e [QuotaReserved=True (QuotaReserved), Evicted=True (ClusterQueueStopped), Admitted=True (Admitted), Finished=True (OutOfSync)]\n          Workload job-t4af896e0-job3-73a28 [QuotaReserved=False (Inadmissible): ClusterQueue t4af896e0-queue1 is inactive]\n          Pod t4af896e0-job3-0-szh7n [Running, on t4af896e0-node-0]\n          Pod t4af896e0-job3-1-5p8hs [Running, on t4af896e0-node-0]\n          Pod t4af896e0-job3-2-dbqh9 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  featureGates:
    ElasticJobsViaWorkloadSlices: true
    FinishOrphanedWorkloads: true
    TASHandleOverlappingFlavors: true
    TASReplaceNodeDueToNotReadyOverFixedTime: false
steps:
  namespace: conformance-d199
  selector: batch-conformance.test/test=d199
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d199, labels: {batch-conformance.test/test: d199}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d199-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d199-node-0, batch-conformance.test/flavor: d199-flavor2, batch-conformance.test/test: d199}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d199-flavor2, labels: {batch-conformance.test/test: d199}}, spec: {nodeLabels: {batch-conformance.test/flavor: d199-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d199-queue1, labels: {batch-conformance.test/test: d199}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d199}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d199-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d199}, namespace: conformance-d199}, spec: {clusterQueue: d199-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d199]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d199, batch-conformance.test/job: d199-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d199}, annotations: {kueue.x-k8s.io/elastic-job: 'true'}, name: d199-job3, namespace: conformance-d199}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d199-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes Job d199-job3 to 3'
  - 'change job.batch d199-job3 -p ''{"spec": {"parallelism": 3, "completions": 3}}'''
  - await exists workload.kueue.x-k8s.io 'job-d199-job3-[^-]*' QuotaReserved=False
  - settle
  - '# holds and drains ClusterQueue d199-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d199-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
