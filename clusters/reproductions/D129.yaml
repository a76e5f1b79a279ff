# Written by `make reproductions`.
test: quota.waits-quietly/mpijob/none/two-resources
message: "the Workload must be left alone\n  it was written 52 times more"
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
  namespace: conformance-d129
  selector: batch-conformance.test/test=d129
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d129, labels: {batch-conformance.test/test: d129}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d129-1, labels: {batch-conformance.test/test: d129}, namespace: conformance-d129}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d129-1, labels: {batch-conformance.test/test: d129}, namespace: conformance-d129}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d129-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d129-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d129-node-0, batch-conformance.test/flavor: d129-flavor1, batch-conformance.test/test: d129}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d129-flavor1, labels: {batch-conformance.test/test: d129}}, spec: {nodeLabels: {batch-conformance.test/flavor: d129-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d129-queue2, labels: {batch-conformance.test/test: d129}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d129}}, resourceGroups: [{coveredResources: [cpu, pods, memory, batch-conformance.test/accelerator], flavors: [{name: d129-flavor1, resources: [{name: cpu, nominalQuota: 10m}, {name: pods, nominalQuota: '1'}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], queueingStrategy: StrictFIFO}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d129}, namespace: conformance-d129}, spec: {clusterQueue: d129-queue2}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d129]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d129, batch-conformance.test/job: d129-job3, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d129]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d129, batch-conformance.test/job: d129-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d129}, annotations: {}, name: d129-job3, namespace: conformance-d129}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'mpijob-d129-job3-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
