# Written by `make reproductions`.
test: adapter.priority-edit/statefulset/none/change-and-remove
message: "expected: the Workload has priority 2\nobserved: StatefulSet t7fbdc83a-job5\n          Workload statefulset-t7fbdc83a-job5-703f6 [QuotaReserved=False (Inadmissible): ClusterQueue t7fbdc83a-queue3 is inactive]\n          Pod t7fbdc83a-job5-0 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod t7fbdc83a-job5-1 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
steps:
  namespace: conformance-d80
  selector: batch-conformance.test/test=d80
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d80, labels: {batch-conformance.test/test: d80}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d80-priority1, labels: {batch-conformance.test/test: d80}}, value: 1}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d80-priority2, labels: {batch-conformance.test/test: d80}}, value: 2}
    - {apiVersion: v1, kind: Node, metadata: {name: d80-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d80-node-0, batch-conformance.test/flavor: d80-flavor4, batch-conformance.test/test: d80}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d80-flavor4, labels: {batch-conformance.test/test: d80}}, spec: {nodeLabels: {batch-conformance.test/flavor: d80-flavor4}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d80-queue3, labels: {batch-conformance.test/test: d80}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d80}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d80-flavor4, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d80}, namespace: conformance-d80}, spec: {clusterQueue: d80-queue3}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d80]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d80, batch-conformance.test/job: d80-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d80-job5}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d80-priority1, batch-conformance.test/test: d80}, annotations: {}, name: d80-job5, namespace: conformance-d80}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - '# sets metadata.labels."kueue.x-k8s.io/priority-class" to d80-priority2 on StatefulSet d80-job5'
  - 'change statefulset.apps d80-job5 -p ''{"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "d80-priority2"}}}'''
