# Written by `make reproductions`.
test: topology.leader-selector/mpijob/none
message: "the launcher must be assigned to its node\n  it has {'t13f8241b-node-0'}"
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
  namespace: conformance-d152
  selector: batch-conformance.test/test=d152
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d152, labels: {batch-conformance.test/test: d152}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d152-1, labels: {batch-conformance.test/test: d152}, namespace: conformance-d152}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d152-1, labels: {batch-conformance.test/test: d152}, namespace: conformance-d152}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d152-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d152-topology1, labels: {batch-conformance.test/test: d152}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d152-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d152-node-0, batch-conformance.test/flavor: d152-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d152}}, status: {capacity: {cpu: 50m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 50m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d152-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d152-node-1, batch-conformance.test/flavor: d152-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d152}}, status: {capacity: {cpu: 90m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 90m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d152-flavor2, labels: {batch-conformance.test/test: d152}}, spec: {nodeLabels: {batch-conformance.test/flavor: d152-topology1}, topologyName: d152-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d152-queue3, labels: {batch-conformance.test/test: d152}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d152}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d152-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d152}, namespace: conformance-d152}, spec: {clusterQueue: d152-queue3}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 30m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d152]}]}]}}}, schedulingGates: [{name: example.com/never}], tolerations: [{key: batch-conformance.test/launcher, operator: Exists}], nodeSelector: {kubernetes.io/hostname: d152-node-1}}, metadata: {labels: {batch-conformance.test/test: d152, batch-conformance.test/job: d152-job4, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-group-name: group, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d152]}]}]}}}, schedulingGates: [{name: example.com/never}], tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d152, batch-conformance.test/job: d152-job4, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-group-name: group, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d152}, annotations: {}, name: d152-job4, namespace: conformance-d152}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
