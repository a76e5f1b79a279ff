# Written by `make reproductions`.
test: metrics.local-queue-again/job/none
message: 'expected: kueue_local_queue_admitted_active_workloads is 1

  observed: '
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
- --use=kueue=main
config:
  metrics:
    enableClusterQueueResources: true
  featureGates:
    VisibilityOnDemand: true
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d180
  selector: batch-conformance.test/test=d180
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d180, labels: {batch-conformance.test/test: d180}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d180-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d180-node-0, batch-conformance.test/flavor: d180-flavor2, batch-conformance.test/test: d180}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d180-flavor2, labels: {batch-conformance.test/test: d180}}, spec: {nodeLabels: {batch-conformance.test/flavor: d180-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d180-queue1, labels: {batch-conformance.test/test: d180}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d180}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d180-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d180}, namespace: conformance-d180}, spec: {clusterQueue: d180-queue1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d180-workload3, labels: {batch-conformance.test/test: d180}, namespace: conformance-d180}, spec: {queueName: queue1, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}}]}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d180}, namespace: conformance-d180}, spec: {clusterQueue: d180-queue1}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io queue1 Active=True
  - await exists workload.kueue.x-k8s.io d180-workload3 Admitted=True
  - settle
  - '# deletes LocalQueue queue1'
  - remove localqueue.kueue.x-k8s.io queue1 --cascade=background
  - await not exists localqueue.kueue.x-k8s.io queue1
  - settle
  - create manifests/003.yaml
