# Written by `make reproductions`.
test: suspend.resume-waits/mpijob/none/after-running
message: 'expected: no launcher Pod exists until the workers are ready

  observed: Pod tafdf3bcc-job1-launcher-v5jxs [Pending, unbound]'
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
  namespace: conformance-d3
  selector: batch-conformance.test/test=d3
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d3, labels: {batch-conformance.test/test: d3}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d3-1, labels: {batch-conformance.test/test: d3}, namespace: conformance-d3}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d3-1, labels: {batch-conformance.test/test: d3}, namespace: conformance-d3}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d3-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d3-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d3-node-0, batch-conformance.test/test: d3}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0, schedulingPolicy: {minAvailable: 2}}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d3]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d3, batch-conformance.test/job: d3-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d3]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d3, batch-conformance.test/job: d3-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: unready}}}}}, launcherCreationPolicy: WaitForWorkersReady}, metadata: {labels: {batch-conformance.test/test: d3}, annotations: {}, name: d3-job1, namespace: conformance-d3}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 1
  - settle
  - '# makes Pod d3-job1-worker-0 ready'
  - 'change pod d3-job1-worker-0 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "ready"}}}'''
  - '# makes Pod d3-job1-worker-1 ready'
  - 'change pod d3-job1-worker-1 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "ready"}}}'''
  - await pods_have_started 3
  - settle
  - '# suspends MPIJob d3-job1'
  - 'change mpijob.kubeflow.org d3-job1 -p ''{"spec": {"runPolicy": {"suspend": true}}}'''
  - settle
  - '# resumes MPIJob d3-job1'
  - 'change mpijob.kubeflow.org d3-job1 -p ''{"spec": {"runPolicy": {"suspend": false}}}'''
