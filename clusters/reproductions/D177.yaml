# Written by `make reproductions`.
test: metrics.share/job/none
message: 'expected: kueue_cohort_weighted_share is 0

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
  namespace: conformance-d177
  selector: batch-conformance.test/test=d177
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d177, labels: {batch-conformance.test/test: d177}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d177-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d177-node-0, batch-conformance.test/flavor: d177-flavor1, batch-conformance.test/test: d177}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d177-flavor1, labels: {batch-conformance.test/test: d177}}, spec: {nodeLabels: {batch-conformance.test/flavor: d177-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d177-cohort2, labels: {batch-conformance.test/test: d177}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d177-flavor1, resources: [{name: cpu, nominalQuota: 10m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d177-cohort3, labels: {batch-conformance.test/test: d177}}, spec: {resourceGroups: [], parentName: d177-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d177-cohort4, labels: {batch-conformance.test/test: d177}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d177-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], parentName: d177-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d177-queue5, labels: {batch-conformance.test/test: d177}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d177}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d177-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d177-cohort4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d177}, namespace: conformance-d177}, spec: {clusterQueue: d177-queue5}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d177-workload6, labels: {batch-conformance.test/test: d177}, namespace: conformance-d177}, spec: {queueName: queue5, podSets: [{name: main, count: 1, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io d177-workload6 Admitted=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# sets spec.resourceGroups[0].flavors[0].resources[0].nominalQuota to 10m on Cohort d177-cohort4'
  - 'change cohort.kueue.x-k8s.io d177-cohort4 -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d177-flavor1", "resources": [{"name": "cpu", "nominalQuota": "10m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
