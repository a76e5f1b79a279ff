# Written by `make reproductions`.
test: quota.share-follows-lenders/job/none
message: "expected: the borrower's share falls\nobserved: Job tcc7e297d-job5 [Suspended=False (JobResumed)]\n          Workload job-tcc7e297d-job5-442d5 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod tcc7e297d-job5-0-4q42p [Running, on tcc7e297d-node-0]\n          Pod tcc7e297d-job5-1-dp2sp [Running, on tcc7e297d-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d144
  selector: batch-conformance.test/test=d144
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d144, labels: {batch-conformance.test/test: d144}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d144-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d144-node-0, batch-conformance.test/flavor: d144-flavor1, batch-conformance.test/test: d144}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d144-flavor1, labels: {batch-conformance.test/test: d144}}, spec: {nodeLabels: {batch-conformance.test/flavor: d144-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d144-queue3, labels: {batch-conformance.test/test: d144}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d144}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d144-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d144-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d144}, namespace: conformance-d144}, spec: {clusterQueue: d144-queue3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d144-queue4, labels: {batch-conformance.test/test: d144}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d144}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d144-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d144-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d144}, namespace: conformance-d144}, spec: {clusterQueue: d144-queue4}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d144]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d144, batch-conformance.test/job: d144-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d144}, annotations: {}, name: d144-job5, namespace: conformance-d144}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d144-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# gives 8 Pods of d144-flavor1 to ClusterQueue d144-queue3'
  - 'change clusterqueue.kueue.x-k8s.io d144-queue3 -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d144-flavor1", "resources": [{"name": "cpu", "nominalQuota": "80m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
