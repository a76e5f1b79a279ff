# Written by `make reproductions`.
test: adapter.restore-keeps-edits/mpijob/none
message: the stopped job must keep the label that the user added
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
steps:
  namespace: conformance-d20
  selector: batch-conformance.test/test=d20
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d20, labels: {batch-conformance.test/test: d20}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d20-1, labels: {batch-conformance.test/test: d20}, namespace: conformance-d20}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d20-1, labels: {batch-conformance.test/test: d20}, namespace: conformance-d20}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d20-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d20-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d20-node-0, batch-conformance.test/flavor: d20-flavor2, batch-conformance.test/test: d20}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d20-flavor2, labels: {batch-conformance.test/test: d20}}, spec: {nodeLabels: {batch-conformance.test/flavor: d20-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d20-queue1, labels: {batch-conformance.test/test: d20}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d20}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d20-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d20}, namespace: conformance-d20}, spec: {clusterQueue: d20-queue1}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d20]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d20, batch-conformance.test/job: d20-job3, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d20]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d20, batch-conformance.test/job: d20-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d20}, annotations: {}, name: d20-job3, namespace: conformance-d20}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'mpijob-d20-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - '# sets spec.mpiReplicaSpecs.Worker.template.metadata.labels.mine to added on MPIJob d20-job3'
  - 'change mpijob.kubeflow.org d20-job3 -p ''{"spec": {"mpiReplicaSpecs": {"Worker": {"template": {"metadata": {"labels": {"mine": "added"}}}}}}}'''
  - '# holds and drains ClusterQueue d20-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d20-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
