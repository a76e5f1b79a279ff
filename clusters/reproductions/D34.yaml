# Written by `make reproductions`.
test: topology.slices/job/none/remainder
message: all 3 Pods must have a place, not 2
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d34
  selector: batch-conformance.test/test=d34
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d34, labels: {batch-conformance.test/test: d34}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d34-topology1, labels: {batch-conformance.test/test: d34}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d34-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d34-node-0, batch-conformance.test/flavor: d34-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d34}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d34-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d34-node-1, batch-conformance.test/flavor: d34-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d34}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d34-node-2, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d34-node-2, batch-conformance.test/flavor: d34-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d34}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d34-node-3, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d34-node-3, batch-conformance.test/flavor: d34-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d34}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d34-flavor2, labels: {batch-conformance.test/test: d34}}, spec: {nodeLabels: {batch-conformance.test/flavor: d34-topology1}, topologyName: d34-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d34-queue3, labels: {batch-conformance.test/test: d34}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d34}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d34-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d34}, namespace: conformance-d34}, spec: {clusterQueue: d34-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d34]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d34, batch-conformance.test/job: d34-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname, kueue.x-k8s.io/podset-slice-size: '2', kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d34}, annotations: {}, name: d34-job4, namespace: conformance-d34}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
