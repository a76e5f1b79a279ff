# Written by `make reproductions`.
test: metrics.cohort-sums/job/none/queue-moves
message: 'expected: kueue_cohort_subtree_admitted_active_workloads is 0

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
  namespace: conformance-d171
  selector: batch-conformance.test/test=d171
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d171, labels: {batch-conformance.test/test: d171}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d171-cohort1, labels: {batch-conformance.test/test: d171}}, spec: {resourceGroups: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d171-cohort2, labels: {batch-conformance.test/test: d171}}, spec: {resourceGroups: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d171-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d171-node-0, batch-conformance.test/flavor: d171-flavor4, batch-conformance.test/test: d171}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d171-flavor4, labels: {batch-conformance.test/test: d171}}, spec: {nodeLabels: {batch-conformance.test/flavor: d171-flavor4}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d171-queue3, labels: {batch-conformance.test/test: d171}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d171}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d171-flavor4, resources: [{name: cpu, nominalQuota: 10m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d171-cohort1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d171}, namespace: conformance-d171}, spec: {clusterQueue: d171-queue3}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d171-workload7, labels: {batch-conformance.test/test: d171}, namespace: conformance-d171}, spec: {queueName: queue3, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io d171-workload7 Admitted=True
  - settle
  - '# sets spec.cohortName to d171-cohort2 on ClusterQueue d171-queue3'
  - 'change clusterqueue.kueue.x-k8s.io d171-queue3 -p ''{"spec": {"cohortName": "d171-cohort2"}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
