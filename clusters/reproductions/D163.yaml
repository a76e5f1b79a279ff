# Written by `make reproductions`.
test: quota.elastic/job/none/fails-while-growing
message: "expected: its Workload is admitted\nobserved: Job t727baf48-job3 [Suspended=False (JobResumed), FailureTarget=True (BackoffLimitExceeded), Failed=True (BackoffLimitExceeded)]\n          Workload job-t727baf48-job3-d6255 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Workload job-t727baf48-job3-e977c [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t727baf48-flavor2, 10m more needed, Finished=True (Failed)]\n          Pod t727baf48-job3-0-vj9w5 [Failed, on t727baf48-node-0]\n          Job t727baf48-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t727baf48-job4-837e8 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t727baf48-flavor2, 20m more needed]\n          no Pod"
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
  namespace: conformance-d163
  selector: batch-conformance.test/test=d163
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d163, labels: {batch-conformance.test/test: d163}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d163-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d163-node-0, batch-conformance.test/flavor: d163-flavor2, batch-conformance.test/test: d163}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d163-flavor2, labels: {batch-conformance.test/test: d163}}, spec: {nodeLabels: {batch-conformance.test/flavor: d163-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d163-queue1, labels: {batch-conformance.test/test: d163}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d163}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d163-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d163}, namespace: conformance-d163}, spec: {clusterQueue: d163-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d163]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d163, batch-conformance.test/job: d163-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d163}, annotations: {kueue.x-k8s.io/elastic-job: 'true'}, name: d163-job3, namespace: conformance-d163}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d163]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d163, batch-conformance.test/job: d163-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d163}, annotations: {}, name: d163-job4, namespace: conformance-d163}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d163-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes Job d163-job3 to 3'
  - 'change job.batch d163-job3 -p ''{"spec": {"parallelism": 3, "completions": 3}}'''
  - await exists workload.kueue.x-k8s.io 'job-d163-job3-[^-]*' QuotaReserved=False
  - settle
  - pod1=$(pick pod 'd163-job3-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d163-job3-0-vj9w5 failed'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
  - await exists job.batch d163-job3 Failed=True
  - settle
  - create manifests/003.yaml
