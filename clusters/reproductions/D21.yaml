# Written by `make reproductions`.
test: suspend.resume-requests/mpijob/none/after-running
message: the launcher Pod tb953c9e9-job1-launcher-7g7sw must have the edited request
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
  namespace: conformance-d21
  selector: batch-conformance.test/test=d21
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 19
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d21, labels: {batch-conformance.test/test: d21}}}
    manifests/002.yaml:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: workaround-d21-1, labels: {batch-conformance.test/test: d21}, namespace: conformance-d21}, rules: [{apiGroups: [batch], resources: [jobs/status], verbs: [update]}]}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: workaround-d21-1, labels: {batch-conformance.test/test: d21}, namespace: conformance-d21}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workaround-d21-1}, subjects: [{kind: ServiceAccount, namespace: mpi-operator, name: mpi-operator}]}
    - {apiVersion: v1, kind: Node, metadata: {name: d21-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d21-node-0, batch-conformance.test/test: d21}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 20m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d21]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d21, batch-conformance.test/job: d21-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 20m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d21]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d21, batch-conformance.test/job: d21-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d21}, annotations: {}, name: d21-job1, namespace: conformance-d21}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 3
  - settle
  - '# suspends MPIJob d21-job1'
  - 'change mpijob.kubeflow.org d21-job1 -p ''{"spec": {"runPolicy": {"suspend": true}}}'''
  - settle
  - '# sets spec.mpiReplicaSpecs.Launcher.template.spec.containers[0].resources.requests.cpu to 10m, spec.mpiReplicaSpecs.Worker.template.spec.containers[0].resources.requests.cpu to 10m on MPIJob d21-job1'
  - 'change mpijob.kubeflow.org d21-job1 -p ''{"spec": {"mpiReplicaSpecs": {"Launcher": {"template": {"spec": {"containers": [{"image": "batch-conformance.test/workload", "name": "launcher", "resources": {"limits": {}, "requests": {"cpu": "10m", "memory": "16Mi"}}}]}}}, "Worker": {"template": {"spec": {"containers": [{"image": "batch-conformance.test/workload", "name": "worker", "resources": {"limits": {"batch-conformance.test/accelerator": "2"}, "requests": {"batch-conformance.test/accelerator": "2", "cpu": "10m", "memory": "24Mi"}}}]}}}}}}'''
  - '# resumes MPIJob d21-job1'
  - 'change mpijob.kubeflow.org d21-job1 -p ''{"spec": {"runPolicy": {"suspend": false}}}'''
