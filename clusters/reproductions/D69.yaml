# Written by `make reproductions`.
test: multikueue.lost/job/none/moves
message: "expected: the Workload gives up its quota\nobserved: Job t6eaebfe2-job5 [suspend: true, Suspended=False (JobResumed)]\n          Workload job-t6eaebfe2-job5-d0d93 [QuotaReserved=True (QuotaReserved), Evicted=True (AdmissionCheck), Admitted=True (Admitted)]\n          no Pod"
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
config:
  multiKueue:
    workerLostTimeout: 1s
steps:
  namespace: conformance-d69
  selector: batch-conformance.test/test=d69
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d69, labels: {batch-conformance.test/test: d69}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d69-worker1, labels: {batch-conformance.test/test: d69}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d69-worker1}}}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d69-worker2, labels: {batch-conformance.test/test: d69}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d69-worker2}}}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d69-worker1, labels: {batch-conformance.test/test: d69}}, spec: {clusters: [d69-worker1, d69-worker2]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d69-worker1, labels: {batch-conformance.test/test: d69}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d69-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d69-flavor3, labels: {batch-conformance.test/test: d69}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d69-shared, labels: {batch-conformance.test/test: d69}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d69}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d69-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d69-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d69}, namespace: conformance-d69}, spec: {clusterQueue: d69-shared}}
    manifests/005.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d69-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d69-node-0, batch-conformance.test/test: d69}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d69]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d69, batch-conformance.test/job: d69-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d69}, annotations: {}, name: d69-job5, namespace: conformance-d69}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d69, labels: {batch-conformance.test/test: d69}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d69-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d69-node-0, batch-conformance.test/flavor: d69-flavor2, batch-conformance.test/test: d69}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d69-flavor2, labels: {batch-conformance.test/test: d69}}, spec: {nodeLabels: {batch-conformance.test/flavor: d69-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d69-shared, labels: {batch-conformance.test/test: d69}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d69}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d69-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d69}, namespace: conformance-d69}, spec: {clusterQueue: d69-shared}}
    manifests-worker2/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d69, labels: {batch-conformance.test/test: d69}}}
    manifests-worker2/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d69-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d69-node-0, batch-conformance.test/flavor: d69-flavor2, batch-conformance.test/test: d69}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d69-flavor2, labels: {batch-conformance.test/test: d69}}, spec: {nodeLabels: {batch-conformance.test/flavor: d69-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d69-shared, labels: {batch-conformance.test/test: d69}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d69}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d69-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d69}, namespace: conformance-d69}, spec: {clusterQueue: d69-shared}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - use worker1
  - create manifests-worker1/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d69-worker1 worker1
  - create manifests/002.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use worker2
  - create manifests-worker2/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d69-worker2 worker2
  - create manifests/003.yaml
  - use worker2
  - create manifests-worker2/002.yaml
  - use main
  - create manifests/004.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d69-worker1 Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d69-worker2 Active=True
  - settle
  - use worker2
  - '# gives 0 Pods of d69-flavor2 to ClusterQueue d69-shared'
  - 'change clusterqueue.kueue.x-k8s.io d69-shared -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d69-flavor2", "resources": [{"name": "cpu", "nominalQuota": "0m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - use main
  - settle
  - create manifests/005.yaml
  - use worker1
  - await exists workload.kueue.x-k8s.io 'job-d69-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - use main
  - await exists workload.kueue.x-k8s.io 'job-d69-job5-[^-]*' Admitted=True
  - settle
  - cut_off d69-worker1
  - await exists workload.kueue.x-k8s.io 'job-d69-job5-[^-]*' Evicted=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  workers:
  - worker1
  - worker2
