# Written by `make reproductions`.
test: multikueue.lost/mpijob/none/returns-late
message: "expected: its Workload is admitted\nobserved: MPIJob t42e05197-job5 [suspend: true, Created=True (MPIJobCreated)]\n          Workload mpijob-t42e05197-job5-7fc40 [QuotaReserved=True (QuotaReserved), Evicted=False (QuotaReserved), Admitted=False (NoReservationUnsatisfiedChecks), Requeued=True (BackoffFinished)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=mpijob
- --gang-scheduler=none
config:
  multiKueue:
    workerLostTimeout: 1s
steps:
  namespace: conformance-d68
  selector: batch-conformance.test/test=d68
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 20
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d68, labels: {batch-conformance.test/test: d68}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d68-1, labels: {batch-conformance.test/test: d68}, namespace: conformance-d68}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d68-1, labels: {batch-conformance.test/test: d68}, namespace: conformance-d68}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d68-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d68-worker1, labels: {batch-conformance.test/test: d68}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d68-worker1}}}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d68-worker2, labels: {batch-conformance.test/test: d68}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d68-worker2}}}}
    manifests/005.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d68-worker1, labels: {batch-conformance.test/test: d68}}, spec: {clusters: [d68-worker1, d68-worker2]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d68-worker1, labels: {batch-conformance.test/test: d68}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d68-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d68-flavor3, labels: {batch-conformance.test/test: d68}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d68-shared, labels: {batch-conformance.test/test: d68}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d68}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d68-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d68-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d68}, namespace: conformance-d68}, spec: {clusterQueue: d68-shared}}
    manifests/006.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d68-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d68-node-0, batch-conformance.test/test: d68}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d68]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d68, batch-conformance.test/job: d68-job5, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: pending}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d68]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d68, batch-conformance.test/job: d68-job5, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: pending}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d68}, annotations: {}, name: d68-job5, namespace: conformance-d68}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d68, labels: {batch-conformance.test/test: d68}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d68-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d68-node-0, batch-conformance.test/flavor: d68-flavor2, batch-conformance.test/test: d68}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d68-flavor2, labels: {batch-conformance.test/test: d68}}, spec: {nodeLabels: {batch-conformance.test/flavor: d68-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d68-shared, labels: {batch-conformance.test/test: d68}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d68}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d68-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d68}, namespace: conformance-d68}, spec: {clusterQueue: d68-shared}}
    manifests-worker2/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d68, labels: {batch-conformance.test/test: d68}}}
    manifests-worker2/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d68-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d68-node-0, batch-conformance.test/flavor: d68-flavor2, batch-conformance.test/test: d68}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d68-flavor2, labels: {batch-conformance.test/test: d68}}, spec: {nodeLabels: {batch-conformance.test/flavor: d68-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d68-shared, labels: {batch-conformance.test/test: d68}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d68}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d68-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d68}, namespace: conformance-d68}, spec: {clusterQueue: d68-shared}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - use worker1
  - create manifests-worker1/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d68-worker1 worker1
  - create manifests/003.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use worker2
  - create manifests-worker2/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d68-worker2 worker2
  - create manifests/004.yaml
  - use worker2
  - create manifests-worker2/002.yaml
  - use main
  - create manifests/005.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d68-worker1 Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d68-worker2 Active=True
  - settle
  - use worker2
  - '# gives 0 Pods of d68-flavor2 to ClusterQueue d68-shared'
  - 'change clusterqueue.kueue.x-k8s.io d68-shared -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d68-flavor2", "resources": [{"name": "cpu", "nominalQuota": "0m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - use main
  - settle
  - create manifests/006.yaml
  - use worker1
  - await exists workload.kueue.x-k8s.io 'mpijob-d68-job5-[^-]*' Admitted=True
  - settle
  - use main
  - await exists workload.kueue.x-k8s.io 'mpijob-d68-job5-[^-]*' Admitted=True
  - settle
  - cut_off d68-worker1
  - await exists workload.kueue.x-k8s.io 'mpijob-d68-job5-[^-]*' QuotaReserved=True
  - settle
  - reconnect d68-worker1
  workers:
  - worker1
  - worker2
