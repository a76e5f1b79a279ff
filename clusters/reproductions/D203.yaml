# Written by `make reproductions`.
test: adapter.elastic/job/none/shrunk-after-a-return
message: "expected: the Workload no longer gives back the quota of the Pod that the job has shed\nobserved: Job tcaf11b23-job3 [Suspended=False (JobResumed)]\n          Workload job-tcaf11b23-job3-916ef [QuotaReserved=True (QuotaReserved), Evicted=False (QuotaReserved), Admitted=True (Admitted), Requeued=True (ClusterQueueRestarted)]\n          Pod tcaf11b23-job3-0-c6tsx [Running, on tcaf11b23-node-0]\n          Pod tcaf11b23-job3-1-q5p9x [Running, on tcaf11b23-node-0]\n          Pod tcaf11b23-job3-2-fq9bf [Succeeded, on tcaf11b23-node-0]"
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
  namespace: conformance-d203
  selector: batch-conformance.test/test=d203
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d203, labels: {batch-conformance.test/test: d203}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d203-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d203-node-0, batch-conformance.test/flavor: d203-flavor2, batch-conformance.test/test: d203}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d203-flavor2, labels: {batch-conformance.test/test: d203}}, spec: {nodeLabels: {batch-conformance.test/flavor: d203-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d203-queue1, labels: {batch-conformance.test/test: d203}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d203}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d203-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d203}, namespace: conformance-d203}, spec: {clusterQueue: d203-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d203]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d203, batch-conformance.test/job: d203-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d203}, annotations: {kueue.x-k8s.io/elastic-job: 'true'}, name: d203-job3, namespace: conformance-d203}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d203-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1=$(pick pod 'd203-job3-2-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d203-job3-2-fq9bf succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - await pods_have_started 2
  - settle
  - '# holds and drains ClusterQueue d203-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d203-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
  - await exists workload.kueue.x-k8s.io 'job-d203-job3-[^-]*' Evicted=True
  - settle
  - '# releases ClusterQueue d203-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d203-queue1 -p ''{"spec": {"stopPolicy": "None"}}'''
  - await exists workload.kueue.x-k8s.io 'job-d203-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes Job d203-job3 to 2'
  - 'change job.batch d203-job3 -p ''{"spec": {"parallelism": 2, "completions": 2}}'''
