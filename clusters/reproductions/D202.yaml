# Written by `make reproductions`.
test: adapter.delete-workload/statefulset/none/waiting-without-finalizer
message: "expected: the job has a new Workload\nobserved: StatefulSet ta60156b5-job3\n          Pod ta60156b5-job3-0 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod ta60156b5-job3-1 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
steps:
  namespace: conformance-d202
  selector: batch-conformance.test/test=d202
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d202, labels: {batch-conformance.test/test: d202}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d202-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d202-node-0, batch-conformance.test/flavor: d202-flavor2, batch-conformance.test/test: d202}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d202-flavor2, labels: {batch-conformance.test/test: d202}}, spec: {nodeLabels: {batch-conformance.test/flavor: d202-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d202-queue1, labels: {batch-conformance.test/test: d202}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d202}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d202-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d202}, namespace: conformance-d202}, spec: {clusterQueue: d202-queue1}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d202]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d202, batch-conformance.test/job: d202-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d202-job3}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d202}, annotations: {}, name: d202-job3, namespace: conformance-d202}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'statefulset-d202-job3-[^-]*' QuotaReserved=False
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'statefulset-d202-job3-[^-]*' deletedAt=) || exit 2
  - '# sets metadata.finalizers to [''example.com/own''] on Workload statefulset-d202-job3-4a646'
  - 'change workload.kueue.x-k8s.io "$workload1" -p ''{"metadata": {"finalizers": ["example.com/own"]}}'''
  - '# sets metadata.finalizers to None on Workload statefulset-d202-job3-4a646'
  - 'change workload.kueue.x-k8s.io "$workload1" -p ''{"metadata": {"finalizers": null}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes Workload statefulset-d202-job3-4a646'
  - remove workload.kueue.x-k8s.io "$workload1" --cascade=background
