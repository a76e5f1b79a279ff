# Written by `make reproductions`.
test: adapter.no-idle-pods/mpijob/none/default
message: "expected: no Pod of the finished job runs\nobserved: MPIJob t126d6350-job3 [Created=True (MPIJobCreated), Suspended=False (MPIJobResumed), Running=False (MPIJobRunning), Succeeded=True (MPIJobSucceeded)]\n          Workload mpijob-t126d6350-job3-05e38 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), Finished=True (Succeeded)]\n          Job t126d6350-job3-launcher [Suspended=False (JobResumed), SuccessCriteriaMet=True (CompletionsReached), Complete=True (CompletionsReached)]\n          Pod t126d6350-job3-launcher-mtrzg [Succeeded, on t126d6350-node-0]\n          Pod t126d6350-job3-worker-0 [Running, on t126d6350-node-0]\n          Pod t126d6350-job3-worker-1 [Running, on t126d6350-node-0]"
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
  namespace: conformance-d5
  selector: batch-conformance.test/test=d5
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 20
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d5, labels: {batch-conformance.test/test: d5}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d5-1, labels: {batch-conformance.test/test: d5}, namespace: conformance-d5}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d5-1, labels: {batch-conformance.test/test: d5}, namespace: conformance-d5}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d5-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d5-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d5-node-0, batch-conformance.test/flavor: d5-flavor2, batch-conformance.test/test: d5}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d5-flavor2, labels: {batch-conformance.test/test: d5}}, spec: {nodeLabels: {batch-conformance.test/flavor: d5-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d5-queue1, labels: {batch-conformance.test/test: d5}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d5}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d5-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d5}, namespace: conformance-d5}, spec: {clusterQueue: d5-queue1}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d5]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d5, batch-conformance.test/job: d5-job3, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d5]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d5, batch-conformance.test/job: d5-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d5}, annotations: {}, name: d5-job3, namespace: conformance-d5}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists mpijob.kubeflow.org d5-job3 Running=True
  - await exists workload.kueue.x-k8s.io 'mpijob-d5-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1=$(pick pod 'd5-job3-launcher-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d5-job3-launcher-mtrzg succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
