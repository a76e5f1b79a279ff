# Written by `make reproductions`.
test: multikueue.lost/mpijob/none/returns-after-a-move
message: the copy on the worker that the manager names must stay
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
options:
- --job=mpijob
- --gang-scheduler=none
config:
  multiKueue:
    workerLostTimeout: 1s
steps:
  namespace: conformance-d167
  selector: batch-conformance.test/test=d167
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d167, labels: {batch-conformance.test/test: d167}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d167-1, labels: {batch-conformance.test/test: d167}, namespace: conformance-d167}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d167-1, labels: {batch-conformance.test/test: d167}, namespace: conformance-d167}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d167-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d167-worker1, labels: {batch-conformance.test/test: d167}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d167-worker1}}}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d167-worker2, labels: {batch-conformance.test/test: d167}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d167-worker2}}}}
    manifests/005.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d167-worker1, labels: {batch-conformance.test/test: d167}}, spec: {clusters: [d167-worker1, d167-worker2]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d167-worker1, labels: {batch-conformance.test/test: d167}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d167-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d167-flavor3, labels: {batch-conformance.test/test: d167}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d167-shared, labels: {batch-conformance.test/test: d167}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d167}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d167-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d167-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d167}, namespace: conformance-d167}, spec: {clusterQueue: d167-shared}}
    manifests/006.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d167-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d167-node-0, batch-conformance.test/test: d167}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d167]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d167, batch-conformance.test/job: d167-job5, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: pending}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d167]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d167, batch-conformance.test/job: d167-job5, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: pending}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d167}, annotations: {}, name: d167-job5, namespace: conformance-d167}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d167, labels: {batch-conformance.test/test: d167}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d167-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d167-node-0, batch-conformance.test/flavor: d167-flavor2, batch-conformance.test/test: d167}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d167-flavor2, labels: {batch-conformance.test/test: d167}}, spec: {nodeLabels: {batch-conformance.test/flavor: d167-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d167-shared, labels: {batch-conformance.test/test: d167}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d167}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d167-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d167}, namespace: conformance-d167}, spec: {clusterQueue: d167-shared}}
    manifests-worker2/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d167, labels: {batch-conformance.test/test: d167}}}
    manifests-worker2/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d167-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d167-node-0, batch-conformance.test/flavor: d167-flavor2, batch-conformance.test/test: d167}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d167-flavor2, labels: {batch-conformance.test/test: d167}}, spec: {nodeLabels: {batch-conformance.test/flavor: d167-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d167-shared, labels: {batch-conformance.test/test: d167}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d167}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d167-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d167}, namespace: conformance-d167}, spec: {clusterQueue: d167-shared}}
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
  - connect d167-worker1 worker1
  - create manifests/003.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use worker2
  - create manifests-worker2/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d167-worker2 worker2
  - create manifests/004.yaml
  - use worker2
  - create manifests-worker2/002.yaml
  - use main
  - create manifests/005.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d167-worker1 Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d167-worker2 Active=True
  - settle
  - use worker2
  - '# gives 0 Pods of d167-flavor2 to ClusterQueue d167-shared'
  - 'change clusterqueue.kueue.x-k8s.io d167-shared -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d167-flavor2", "resources": [{"name": "cpu", "nominalQuota": "0m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - use main
  - settle
  - create manifests/006.yaml
  - use worker1
  - await exists workload.kueue.x-k8s.io 'mpijob-d167-job5-[^-]*' Admitted=True
  - settle
  - use main
  - await exists workload.kueue.x-k8s.io 'mpijob-d167-job5-[^-]*' Admitted=True
  - settle
  - cut_off d167-worker1
  - use worker2
  - settle
  - '# gives 10000 Pods of d167-flavor2 to ClusterQueue d167-shared'
  - 'change clusterqueue.kueue.x-k8s.io d167-shared -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d167-flavor2", "resources": [{"name": "cpu", "nominalQuota": "100000m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - await exists workload.kueue.x-k8s.io 'mpijob-d167-job5-[^-]*' Admitted=True
  - settle
  - use main
  - settle
  - reconnect d167-worker1
  workers:
  - worker1
  - worker2
