# Written by `make reproductions`.
test: adapter.through-zero/statefulset/none/other-size
message: "expected: all 4 Pods of the job run\nobserved: StatefulSet tf1ccf7da-job3\n          Workload statefulset-tf1ccf7da-job3-27dd5 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), Finished=True (OutOfSync)]\n          Pod tf1ccf7da-job3-0 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod tf1ccf7da-job3-1 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod tf1ccf7da-job3-2 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod tf1ccf7da-job3-3 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
steps:
  namespace: conformance-d169
  selector: batch-conformance.test/test=d169
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d169, labels: {batch-conformance.test/test: d169}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d169-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d169-node-0, batch-conformance.test/flavor: d169-flavor2, batch-conformance.test/test: d169}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d169-flavor2, labels: {batch-conformance.test/test: d169}}, spec: {nodeLabels: {batch-conformance.test/flavor: d169-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d169-queue1, labels: {batch-conformance.test/test: d169}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d169}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d169-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d169}, namespace: conformance-d169}, spec: {clusterQueue: d169-queue1}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d169]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d169, batch-conformance.test/job: d169-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d169-job3}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d169}, annotations: {}, name: d169-job3, namespace: conformance-d169}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'statefulset-d169-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes StatefulSet d169-job3 to 0'
  - 'change statefulset.apps d169-job3 -p ''{"spec": {"replicas": 0}}'''
  - await exists workload.kueue.x-k8s.io 'statefulset-d169-job3-[^-]*' QuotaReserved=False
  - settle
  - '# resizes StatefulSet d169-job3 to 4'
  - 'change statefulset.apps d169-job3 -p ''{"spec": {"replicas": 4}}'''
