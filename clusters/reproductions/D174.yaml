# Written by `make reproductions`.
test: metrics.nothing-left/job/none/share
message: 'expected: kueue_cluster_queue_weighted_share is absent

  observed: '
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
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
  namespace: conformance-d174
  selector: batch-conformance.test/test=d174
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d174, labels: {batch-conformance.test/test: d174}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d174-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d174-node-0, batch-conformance.test/flavor: d174-flavor3, batch-conformance.test/test: d174}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d174-flavor3, labels: {batch-conformance.test/test: d174}}, spec: {nodeLabels: {batch-conformance.test/flavor: d174-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d174-queue2, labels: {batch-conformance.test/test: d174}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d174}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d174-flavor3, resources: [{name: cpu, nominalQuota: 10m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d174-cohort1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d174}, namespace: conformance-d174}, spec: {clusterQueue: d174-queue2}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes ClusterQueue d174-queue2'
  - remove clusterqueue.kueue.x-k8s.io d174-queue2 --cascade=background
  - await not exists clusterqueue.kueue.x-k8s.io d174-queue2
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
