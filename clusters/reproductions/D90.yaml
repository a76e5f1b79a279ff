# Written by `make reproductions`.
test: native-gang.topology/podgroup/native
message: "expected: a gang that cannot be bound holds no quota\nobserved: Pod t3fd9c0d6-job4 [Pending, unbound, 0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.]\n          Pod t3fd9c0d6-job4-1 [Pending, unbound, pod group is unschedulable, 0/2 placements are available, first placement status: minCount (3) cannot be satisfied: 0 scheduled, 2 remaining]\n          Pod t3fd9c0d6-job4-2 [Pending, unbound, pod group is unschedulable, 0/2 placements are available, first placement status: minCount (3) cannot be satisfied: 0 scheduled, 2 remaining]\n          Workload t3fd9c0d6-job4 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t3fd9c0d6-job4 [Pending, unbound, 0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.]\n          Pod t3fd9c0d6-job4-1 [Pending, unbound, pod group is unschedulable, 0/2 placements are available, first placement status: minCount (3) cannot be satisfied: 0 scheduled, 2 remaining]\n          Pod t3fd9c0d6-job4-2 [Pending, unbound, pod group is unschedulable, 0/2 placements are available, first placement status: minCount (3) cannot be satisfied: 0 scheduled, 2 remaining]"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=podgroup
- --gang-scheduler=native
steps:
  namespace: conformance-d90
  selector: batch-conformance.test/test=d90
  watched: workload.kueue.x-k8s.io,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d90, labels: {batch-conformance.test/test: d90}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d90-topology1, labels: {batch-conformance.test/test: d90}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d90-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d90-node-0, batch-conformance.test/flavor: d90-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d90}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d90-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d90-node-1, batch-conformance.test/flavor: d90-topology1, batch-conformance.test/rack: b, batch-conformance.test/test: d90}}, status: {capacity: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 10m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d90-flavor2, labels: {batch-conformance.test/test: d90}}, spec: {nodeLabels: {batch-conformance.test/flavor: d90-topology1}, topologyName: d90-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d90-queue3, labels: {batch-conformance.test/test: d90}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d90}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d90-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d90}, namespace: conformance-d90}, spec: {clusterQueue: d90-queue3}}
    - {apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, metadata: {name: d90-job4, labels: {batch-conformance.test/test: d90}, namespace: conformance-d90}, spec: {schedulingPolicy: {gang: {minCount: 3}}, schedulingConstraints: {topology: [{key: batch-conformance.test/rack}]}}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d90-job4, labels: {batch-conformance.test/test: d90, batch-conformance.test/job: d90-job4, batch-conformance.test/pod-set: driver, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d90-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d90}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d90]}]}]}}}, schedulingGroup: {podGroupName: d90-job4}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d90-job4-1, labels: {batch-conformance.test/test: d90, batch-conformance.test/job: d90-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d90-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d90}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d90]}]}]}}}, schedulingGroup: {podGroupName: d90-job4}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d90-job4-2, labels: {batch-conformance.test/test: d90, batch-conformance.test/job: d90-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/pod-group-name: d90-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d90}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d90]}]}]}}}, schedulingGroup: {podGroupName: d90-job4}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
