# Written by `make reproductions`.
test: adapter.through-zero/statefulset/none/slow-pods
message: the Workload must keep its quota while its Pods run
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
steps:
  namespace: conformance-d183
  selector: batch-conformance.test/test=d183
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d183, labels: {batch-conformance.test/test: d183}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d183-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d183-node-0, batch-conformance.test/flavor: d183-flavor2, batch-conformance.test/test: d183}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d183-flavor2, labels: {batch-conformance.test/test: d183}}, spec: {nodeLabels: {batch-conformance.test/flavor: d183-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d183-queue1, labels: {batch-conformance.test/test: d183}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d183}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d183-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d183}, namespace: conformance-d183}, spec: {clusterQueue: d183-queue1}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d183]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d183, batch-conformance.test/job: d183-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d183-job3}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d183}, annotations: {}, name: d183-job3, namespace: conformance-d183}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'statefulset-d183-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - pod1=$(pick pod 'd183-job3-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d183-job3-0 slow to terminate'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/terminates-in": "3s"}}}'''
  - pod2=$(pick pod 'd183-job3-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d183-job3-1 slow to terminate'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/terminates-in": "3s"}}}'''
  - '# resizes StatefulSet d183-job3 to 0'
  - 'change statefulset.apps d183-job3 -p ''{"spec": {"replicas": 0}}'''
