# Written by `make reproductions`.
test: topology.tainted-node/podgroup/none/ended
message: "expected: t7c6ec7ec-node-3 takes the place of t7c6ec7ec-node-0, and nothing else moves\nobserved: Pod t7c6ec7ec-job4 [Running, on t7c6ec7ec-node-2]\n          Pod t7c6ec7ec-job4-1 [Running, on t7c6ec7ec-node-1]\n          Pod t7c6ec7ec-job4-2 [Succeeded, on t7c6ec7ec-node-0]\n          Workload t7c6ec7ec-job4 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t7c6ec7ec-job4 [Running, on t7c6ec7ec-node-2]\n          Pod t7c6ec7ec-job4-1 [Running, on t7c6ec7ec-node-1]\n          Pod t7c6ec7ec-job4-2 [Succeeded, on t7c6ec7ec-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=podgroup
- --gang-scheduler=none
steps:
  namespace: conformance-d83
  selector: batch-conformance.test/test=d83
  watched: workload.kueue.x-k8s.io,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d83, labels: {batch-conformance.test/test: d83}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d83-topology1, labels: {batch-conformance.test/test: d83}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d83-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d83-node-0, batch-conformance.test/flavor: d83-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d83}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d83-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d83-node-1, batch-conformance.test/flavor: d83-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d83}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d83-node-2, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d83-node-2, batch-conformance.test/flavor: d83-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d83}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d83-node-3, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d83-node-3, batch-conformance.test/flavor: d83-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d83}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d83-flavor2, labels: {batch-conformance.test/test: d83}}, spec: {nodeLabels: {batch-conformance.test/flavor: d83-topology1}, topologyName: d83-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d83-queue3, labels: {batch-conformance.test/test: d83}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d83}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d83-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d83}, namespace: conformance-d83}, spec: {clusterQueue: d83-queue3}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d83-job4, labels: {batch-conformance.test/test: d83, batch-conformance.test/job: d83-job4, batch-conformance.test/pod-set: driver, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d83-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d83}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d83]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d83-job4-1, labels: {batch-conformance.test/test: d83, batch-conformance.test/job: d83-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d83-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d83}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d83]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d83-job4-2, labels: {batch-conformance.test/test: d83, batch-conformance.test/job: d83-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d83-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d83}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d83]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    manifests/004.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d83-node-4, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d83-node-4, batch-conformance.test/flavor: d83-topology1, batch-conformance.test/rack: 0-the-wrong-rack, batch-conformance.test/test: d83}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io d83-job4 Admitted=True
  - await pods_have_started 3
  - settle
  - create manifests/004.yaml
  - '# makes Pod d83-job4-2 succeeded'
  - 'change pod d83-job4-2 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - await pods_have_started 2
  - settle
  - '# sets spec.taints to [{''key'': ''example.com/maintenance'', ''effect'': ''NoSchedule''}] on Node d83-node-0'
  - 'change node d83-node-0 -p ''{"spec": {"taints": [{"key": "example.com/maintenance", "effect": "NoSchedule"}]}}'''
