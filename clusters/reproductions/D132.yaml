# Written by `make reproductions`.
test: quota.borrow-before-preempting/job/none
message: 'expected: the running job is not preempted

  observed: Workload job-td6255c27-job5-dd985 [QuotaReserved=True (QuotaReserved), Evicted=True (Preempted), Admitted=True (Admitted), Preempted=True (InClusterQueue)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d132
  selector: batch-conformance.test/test=d132
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d132, labels: {batch-conformance.test/test: d132}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d132-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d132-node-0, batch-conformance.test/flavor: d132-flavor1, batch-conformance.test/test: d132}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d132-flavor1, labels: {batch-conformance.test/test: d132}}, spec: {nodeLabels: {batch-conformance.test/flavor: d132-flavor1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d132-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d132-node-1, batch-conformance.test/flavor: d132-flavor2, batch-conformance.test/test: d132}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d132-flavor2, labels: {batch-conformance.test/test: d132}}, spec: {nodeLabels: {batch-conformance.test/flavor: d132-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d132-cohort3, labels: {batch-conformance.test/test: d132}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d132-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d132-queue4, labels: {batch-conformance.test/test: d132}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d132}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d132-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d132-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d132-cohort3, preemption: {withinClusterQueue: LowerPriority}, flavorFungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: MayStopSearch}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d132}, namespace: conformance-d132}, spec: {clusterQueue: d132-queue4}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d132]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d132, batch-conformance.test/job: d132-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d132}, annotations: {}, name: d132-job5, namespace: conformance-d132}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d132-priority8, labels: {batch-conformance.test/test: d132}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d132]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d132, batch-conformance.test/job: d132-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, kueue.x-k8s.io/priority-class: d132-priority8, batch-conformance.test/test: d132}, annotations: {}, name: d132-job9, namespace: conformance-d132}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d132-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/003.yaml
