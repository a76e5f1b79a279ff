# Written by `make reproductions`.
test: topology.room-in-one-cycle/mpijob/none
message: 'expected: a job does not get the room of another

  observed: Workload mpijob-t3f855454-job8-b50c8 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
options:
- --job=mpijob
- --gang-scheduler=none
steps:
  namespace: conformance-d160
  selector: batch-conformance.test/test=d160
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d160, labels: {batch-conformance.test/test: d160}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d160-1, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d160-1, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d160-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d160-topology1, labels: {batch-conformance.test/test: d160}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d160-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d160-node-0, batch-conformance.test/flavor: d160-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d160}}, status: {capacity: {cpu: 40m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 40m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d160-flavor2, labels: {batch-conformance.test/test: d160}}, spec: {nodeLabels: {batch-conformance.test/flavor: d160-topology1}, topologyName: d160-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d160-queue4, labels: {batch-conformance.test/test: d160}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d160}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d160-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d160-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, spec: {clusterQueue: d160-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d160-queue5, labels: {batch-conformance.test/test: d160}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d160}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d160-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d160-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, spec: {clusterQueue: d160-queue5}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d160-workload6, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, spec: {queueName: queue4, podSets: [{name: main, count: 4, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}}]}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d160-workload7, labels: {batch-conformance.test/test: d160}, namespace: conformance-d160}, spec: {queueName: queue4, podSets: [{name: main, count: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}}], priority: 10}}
    manifests/005.yaml:
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d160]}]}]}}}, schedulingGates: [{name: example.com/never}], tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d160, batch-conformance.test/job: d160-job8, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d160]}]}]}}}, schedulingGates: [{name: example.com/never}], tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d160, batch-conformance.test/job: d160-job8, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d160}, annotations: {}, name: d160-job8, namespace: conformance-d160}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io d160-workload6 Admitted=True
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io d160-workload7 QuotaReserved=False
  - settle
  - create manifests/005.yaml
  - await exists workload.kueue.x-k8s.io 'mpijob-d160-job8-[^-]*' QuotaReserved=False
  - settle
  - '# deletes Workload d160-workload6'
  - remove workload.kueue.x-k8s.io d160-workload6 --cascade=background
  - await exists workload.kueue.x-k8s.io d160-workload7 Admitted=True
  - await not exists workload.kueue.x-k8s.io d160-workload6
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
