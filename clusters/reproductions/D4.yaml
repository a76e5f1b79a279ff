# Written by `make reproductions`.
test: mpijob.wait-workers/mpijob/coscheduling/default-gang
message: "expected: both workers are placed\nobserved: MPIJob t2a5a586e-job1 [Created=True (MPIJobCreated)]\n          Pod t2a5a586e-job1-worker-0 [Pending, unbound, 0/6 nodes are available: pre-filter pod t2a5a586e-job1-worker-0 cannot find enough sibling pods, current pods number: 1, minMember of group: 3. no new claims to deallocate, preemption: 0/6 nodes are a]\n          Pod t2a5a586e-job1-worker-1 [Pending, unbound, 0/6 nodes are available: pre-filter pod t2a5a586e-job1-worker-1 cannot find enough sibling pods, current pods number: 2, minMember of group: 3. no new claims to deallocate, preemption: 0/6 nodes are a]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  mpi-operator: v0.8.2
  scheduler-plugins: v0.34.7
alsoSeenOn:
- caa3c47fc42eb762635f78045ec0fcd1a89eb038
options:
- --job=mpijob
- --gang-scheduler=coscheduling
steps:
  namespace: conformance-d4
  selector: batch-conformance.test/test=d4
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d4, labels: {batch-conformance.test/test: d4}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d4-1, labels: {batch-conformance.test/test: d4}, namespace: conformance-d4}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d4-1, labels: {batch-conformance.test/test: d4}, namespace: conformance-d4}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d4-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d4-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d4-node-0, batch-conformance.test/test: d4}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d4]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d4, batch-conformance.test/job: d4-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d4]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d4, batch-conformance.test/job: d4-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: pending}}}}}, launcherCreationPolicy: WaitForWorkersReady}, metadata: {labels: {batch-conformance.test/test: d4}, annotations: {}, name: d4-job1, namespace: conformance-d4}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
