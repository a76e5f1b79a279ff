# Written by `make reproductions`.
test: mpijob.impossible-workers/mpijob/none
message: "expected: the job's status says failed\nobserved: MPIJob t195cd610-job3 [Created=True (MPIJobCreated), Suspended=True (MPIJobSuspended), Running=False (MPIJobSuspended)]\n          Workload mpijob-t195cd610-job3-4ca3e [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Job t195cd610-job3-launcher [suspend: true, Suspended=True (JobSuspended)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
alsoSeenOn:
- caa3c47fc42eb762635f78045ec0fcd1a89eb038
options:
- --job=mpijob
- --gang-scheduler=none
steps:
  namespace: conformance-d35
  selector: batch-conformance.test/test=d35
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d35, labels: {batch-conformance.test/test: d35}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d35-1, labels: {batch-conformance.test/test: d35}, namespace: conformance-d35}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d35-1, labels: {batch-conformance.test/test: d35}, namespace: conformance-d35}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d35-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d35-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d35-node-0, batch-conformance.test/flavor: d35-flavor2, batch-conformance.test/test: d35}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d35-flavor2, labels: {batch-conformance.test/test: d35}}, spec: {nodeLabels: {batch-conformance.test/flavor: d35-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d35-queue1, labels: {batch-conformance.test/test: d35}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d35}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d35-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d35}, namespace: conformance-d35}, spec: {clusterQueue: d35-queue1}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d35]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d35, batch-conformance.test/job: d35-job3, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}, volumeMounts: [{name: absent, mountPath: /data}]}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d35]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d35, batch-conformance.test/job: d35-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d35}, annotations: {}, name: d35-job3, namespace: conformance-d35}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
