# Written by `make reproductions`.
test: quota.elastic/job/none/slice-deleted
message: a suspended job must not keep the quota of its earlier slice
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
  namespace: conformance-d187
  selector: batch-conformance.test/test=d187
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d187, labels: {batch-conformance.test/test: d187}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d187-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d187-node-0, batch-conformance.test/flavor: d187-flavor2, batch-conformance.test/test: d187}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d187-flavor2, labels: {batch-conformance.test/test: d187}}, spec: {nodeLabels: {batch-conformance.test/flavor: d187-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d187-queue1, labels: {batch-conformance.test/test: d187}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d187}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d187-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d187}, namespace: conformance-d187}, spec: {clusterQueue: d187-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d187]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d187, batch-conformance.test/job: d187-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d187}, annotations: {kueue.x-k8s.io/elastic-job: 'true'}, name: d187-job3, namespace: conformance-d187}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d187-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes Job d187-job3 to 3'
  - 'change job.batch d187-job3 -p ''{"spec": {"parallelism": 3, "completions": 3}}'''
  - await exists workload.kueue.x-k8s.io 'job-d187-job3-[^-]*' QuotaReserved=False
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d187-job3-[^-]*' deletedAt= '!QuotaReserved=True' '!Finished=True') || exit 2
  - '# deletes Workload job-d187-job3-321c8'
  - remove workload.kueue.x-k8s.io "$workload1" --cascade=background
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
