# Written by `make reproductions`.
test: metrics.cohort-sums/job/none/cohort-leaves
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
  namespace: conformance-d172
  selector: batch-conformance.test/test=d172
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d172, labels: {batch-conformance.test/test: d172}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d172-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d172-node-0, batch-conformance.test/flavor: d172-flavor1, batch-conformance.test/test: d172}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d172-flavor1, labels: {batch-conformance.test/test: d172}}, spec: {nodeLabels: {batch-conformance.test/flavor: d172-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d172-cohort2, labels: {batch-conformance.test/test: d172}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d172-flavor1, resources: [{name: cpu, nominalQuota: 10m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d172-cohort3, labels: {batch-conformance.test/test: d172}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d172-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], parentName: d172-cohort2}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - '# sets spec.parentName to None on Cohort d172-cohort3'
  - 'change cohort.kueue.x-k8s.io d172-cohort3 -p ''{"spec": {"parentName": null}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
