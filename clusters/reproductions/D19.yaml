# Written by `make reproductions`.
test: mpijob.evicted-clean-up/mpijob/none
message: "expected: no Pod of the failed job runs\nobserved: MPIJob t0a228bb0-job1 [Created=True (MPIJobCreated), Failed=True (MPIJobEvicted), Running=False (MPIJobRunning)]\n          Job t0a228bb0-job1-launcher\n          Pod t0a228bb0-job1-launcher-kslpj [Running, on t0a228bb0-node-0]\n          Pod t0a228bb0-job1-worker-0 [Failed, on t0a228bb0-node-0]\n          Pod t0a228bb0-job1-worker-1 [Running, on t0a228bb0-node-0]"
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
  namespace: conformance-d19
  selector: batch-conformance.test/test=d19
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 19
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d19, labels: {batch-conformance.test/test: d19}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d19-1, labels: {batch-conformance.test/test: d19}, namespace: conformance-d19}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d19-1, labels: {batch-conformance.test/test: d19}, namespace: conformance-d19}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d19-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d19-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d19-node-0, batch-conformance.test/test: d19}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0, cleanPodPolicy: All}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d19]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d19, batch-conformance.test/job: d19-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d19]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d19, batch-conformance.test/job: d19-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d19}, annotations: {}, name: d19-job1, namespace: conformance-d19}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 3
  - settle
  - '# evicts Pod d19-job1-worker-0'
  - 'change pod d19-job1-worker-0 --subresource=status -p ''{"status": {"phase": "Failed", "reason": "Evicted", "message": "evicted by the test"}}'''
