# Written by `make reproductions`.
test: multikueue.dispatch-again/job/none/out-of-sync-returns
message: "expected: its Workload is admitted\nobserved: Job t917cbd88-job4 [suspend: true, Suspended=False (JobResumed)]\n          Workload job-t917cbd88-job4-a7290 [QuotaReserved=True (QuotaReserved), Evicted=True (AdmissionCheck), Admitted=True (Admitted)]\n          no Pod"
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
  namespace: conformance-d63
  selector: batch-conformance.test/test=d63
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d63, labels: {batch-conformance.test/test: d63}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d63-worker1, labels: {batch-conformance.test/test: d63}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d63-worker1}}}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d63-worker1, labels: {batch-conformance.test/test: d63}}, spec: {clusters: [d63-worker1]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d63-worker1, labels: {batch-conformance.test/test: d63}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d63-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d63-flavor2, labels: {batch-conformance.test/test: d63}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d63-shared, labels: {batch-conformance.test/test: d63}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d63}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d63-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d63-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d63}, namespace: conformance-d63}, spec: {clusterQueue: d63-shared}}
    manifests/004.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d63-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d63-node-0, batch-conformance.test/test: d63}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d63]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d63, batch-conformance.test/job: d63-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d63}, annotations: {}, name: d63-job4, namespace: conformance-d63}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d63, labels: {batch-conformance.test/test: d63}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d63-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d63-node-0, batch-conformance.test/flavor: d63-flavor2, batch-conformance.test/test: d63}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d63-flavor2, labels: {batch-conformance.test/test: d63}}, spec: {nodeLabels: {batch-conformance.test/flavor: d63-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d63-shared, labels: {batch-conformance.test/test: d63}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d63}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d63-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d63}, namespace: conformance-d63}, spec: {clusterQueue: d63-shared}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - use worker1
  - create manifests-worker1/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d63-worker1 worker1
  - create manifests/002.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use main
  - create manifests/003.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d63-worker1 Active=True
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d63-job4-[^-]*' Admitted=True
  - settle
  - use worker1
  - await exists workload.kueue.x-k8s.io 'job-d63-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# resizes Job d63-job4 to 3'
  - 'change job.batch d63-job4 -p ''{"spec": {"parallelism": 3, "completions": 3}}'''
  - await exists workload.kueue.x-k8s.io 'job-d63-job4-[^-]*' Finished=True
  - settle
  - use main
  - await exists workload.kueue.x-k8s.io 'job-d63-job4-[^-]*' Evicted=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  workers:
  - worker1
