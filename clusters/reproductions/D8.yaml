# Written by `make reproductions`.
test: suspend.deletes-pods/mpijob/none/shrunk
message: "expected: no Pod of the suspended job is left\nobserved: MPIJob te66fc522-job1 [suspend: true, Created=True (MPIJobCreated), Suspended=True (MPIJobSuspended), Running=False (MPIJobSuspended)]\n          Job te66fc522-job1-launcher [suspend: true, Suspended=True (JobSuspended)]\n          Pod te66fc522-job1-worker-1 [Running, on te66fc522-node-0]"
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
  namespace: conformance-d8
  selector: batch-conformance.test/test=d8
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d8, labels: {batch-conformance.test/test: d8}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d8-1, labels: {batch-conformance.test/test: d8}, namespace: conformance-d8}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d8-1, labels: {batch-conformance.test/test: d8}, namespace: conformance-d8}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d8-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d8-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d8-node-0, batch-conformance.test/test: d8}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d8]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d8, batch-conformance.test/job: d8-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d8]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d8, batch-conformance.test/job: d8-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d8}, annotations: {}, name: d8-job1, namespace: conformance-d8}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 3
  - settle
  - '# shrinks MPIJob d8-job1 to 1 and suspends it'
  - 'change mpijob.kubeflow.org d8-job1 -p ''{"spec": {"mpiReplicaSpecs": {"Worker": {"replicas": 1}}, "runPolicy": {"suspend": true}}}'''
