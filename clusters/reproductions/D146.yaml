# Written by `make reproductions`.
test: quota.waits-quietly/mpijob/none/above-limit-range
message: "the Workload must be left alone\n  it was written 102 times more"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: ff69552e79ad21652c36caa97038382e55625cf7
  mpi-operator: v0.8.2
options:
- --job=mpijob
- --gang-scheduler=none
- --use=kueue=main
steps:
  namespace: conformance-d146
  selector: batch-conformance.test/test=d146
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d146, labels: {batch-conformance.test/test: d146}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d146-1, labels: {batch-conformance.test/test: d146}, namespace: conformance-d146}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d146-1, labels: {batch-conformance.test/test: d146}, namespace: conformance-d146}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d146-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: LimitRange, metadata: {name: most, labels: {batch-conformance.test/test: d146}, namespace: conformance-d146}, spec: {limits: [{type: Container, max: {cpu: '1'}}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d146-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d146-node-0, batch-conformance.test/flavor: d146-flavor2, batch-conformance.test/test: d146}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d146-flavor2, labels: {batch-conformance.test/test: d146}}, spec: {nodeLabels: {batch-conformance.test/flavor: d146-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d146-queue1, labels: {batch-conformance.test/test: d146}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d146}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d146-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], queueingStrategy: StrictFIFO}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d146}, namespace: conformance-d146}, spec: {clusterQueue: d146-queue1}}
    manifests/003.yaml:
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: '2', memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d146]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d146, batch-conformance.test/job: d146-job5, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: '2', memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d146]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d146, batch-conformance.test/job: d146-job5, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d146}, annotations: {}, name: d146-job5, namespace: conformance-d146}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'mpijob-d146-job5-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
