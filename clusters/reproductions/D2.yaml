# Written by `make reproductions`.
test: suspend.resume/mpijob/none
message: "expected: all 3 Pods of the job run\nobserved: MPIJob t2f053bf6-job1 [Created=True (MPIJobCreated), Suspended=True (MPIJobSuspended), Running=False (MPIJobSuspended)]\n          Job t2f053bf6-job1-launcher [suspend: true, Suspended=True (JobSuspended)]\n          Pod t2f053bf6-job1-worker-0 [Running, on t2f053bf6-node-0]\n          Pod t2f053bf6-job1-worker-1 [Pending, on t2f053bf6-node-0]"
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
  namespace: conformance-d2
  selector: batch-conformance.test/test=d2
  watched: workload.kueue.x-k8s.io,mpijob.kubeflow.org,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d2, labels: {batch-conformance.test/test: d2}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d2-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d2-node-0, batch-conformance.test/test: d2}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v2beta1, kind: MPIJob, spec: {runPolicy: {suspend: false, backoffLimit: 0}, mpiReplicaSpecs: {Launcher: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: launcher, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d2]}]}]}}}, tolerations: [{key: batch-conformance.test/launcher, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d2, batch-conformance.test/job: d2-job1, batch-conformance.test/pod-set: launcher}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d2]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d2, batch-conformance.test/job: d2-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d2}, annotations: {}, name: d2-job1, namespace: conformance-d2}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 3
  - settle
  - '# suspends MPIJob d2-job1'
  - 'change mpijob.kubeflow.org d2-job1 -p ''{"spec": {"runPolicy": {"suspend": true}}}'''
  - settle
  - '# resumes MPIJob d2-job1'
  - 'change mpijob.kubeflow.org d2-job1 -p ''{"spec": {"runPolicy": {"suspend": false}}}'''
