# Written by `make reproductions`.
test: quota.elastic/job/none/beside-a-newcomer
message: 'expected: the newcomer gets none of the quota that the growing job takes

  observed: Workload job-ta06bc351-job8-9ab63 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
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
  namespace: conformance-d159
  selector: batch-conformance.test/test=d159
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d159, labels: {batch-conformance.test/test: d159}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d159-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d159-node-0, batch-conformance.test/flavor: d159-flavor1, batch-conformance.test/test: d159}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d159-flavor1, labels: {batch-conformance.test/test: d159}}, spec: {nodeLabels: {batch-conformance.test/flavor: d159-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d159-cohort2, labels: {batch-conformance.test/test: d159}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d159-flavor1, resources: [{name: cpu, nominalQuota: 40m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d159-queue3, labels: {batch-conformance.test/test: d159}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d159}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d159-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d159-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d159}, namespace: conformance-d159}, spec: {clusterQueue: d159-queue3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d159-queue4, labels: {batch-conformance.test/test: d159}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d159}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d159-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d159-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d159}, namespace: conformance-d159}, spec: {clusterQueue: d159-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d159-priority5, labels: {batch-conformance.test/test: d159}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d159]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d159, batch-conformance.test/job: d159-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d159-priority5, batch-conformance.test/test: d159}, annotations: {kueue.x-k8s.io/elastic-job: 'true'}, name: d159-job6, namespace: conformance-d159}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d159]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d159, batch-conformance.test/job: d159-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d159}, annotations: {}, name: d159-job7, namespace: conformance-d159}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d159]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d159, batch-conformance.test/job: d159-job8, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d159}, annotations: {}, name: d159-job8, namespace: conformance-d159}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d159-job6-[^-]*' Admitted=True
  - await exists workload.kueue.x-k8s.io 'job-d159-job7-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - '# resizes Job d159-job6 to 3'
  - 'change job.batch d159-job6 -p ''{"spec": {"parallelism": 3, "completions": 3}}'''
  - await exists workload.kueue.x-k8s.io 'job-d159-job6-[^-]*' QuotaReserved=False
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d159-job8-[^-]*' QuotaReserved=False
  - settle
  - '# deletes Job d159-job7'
  - remove job.batch d159-job7 --cascade=background
