# Written by `make reproductions`.
test: metrics.cohort-sums/job/none/queue-deleted
message: 'expected: kueue_cohort_subtree_quota is 0.01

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
  namespace: conformance-d173
  selector: batch-conformance.test/test=d173
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d173, labels: {batch-conformance.test/test: d173}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d173-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d173-node-0, batch-conformance.test/flavor: d173-flavor1, batch-conformance.test/test: d173}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d173-flavor1, labels: {batch-conformance.test/test: d173}}, spec: {nodeLabels: {batch-conformance.test/flavor: d173-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d173-cohort2, labels: {batch-conformance.test/test: d173}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d173-flavor1, resources: [{name: cpu, nominalQuota: 10m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d173-queue3, labels: {batch-conformance.test/test: d173}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d173}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d173-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d173-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d173}, namespace: conformance-d173}, spec: {clusterQueue: d173-queue3}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - '# deletes ClusterQueue d173-queue3'
  - remove clusterqueue.kueue.x-k8s.io d173-queue3 --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
