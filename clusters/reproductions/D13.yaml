# Written by `make reproductions`.
test: gang.podgroup-finish/trainjob/coscheduling/failed
message: "expected: the PodGroup of the finished job is deleted, or asks for nothing\nobserved: TrainJob t956a4a7a-job1 [Failed=True (FailedJobs)]\n          Job t956a4a7a-job1-node-0 [FailureTarget=True (BackoffLimitExceeded), Failed=True (BackoffLimitExceeded)]\n          Pod t956a4a7a-job1-node-0-0-2xg6h [Failed, on t956a4a7a-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  trainer: v2.2.0
  scheduler-plugins: v0.34.7
  jobset: v0.12.0
alsoSeenOn:
- 8c0f5059bd51ec3ba6d6a6a7b2e1471de7bc13b3
options:
- --job=trainjob
- --gang-scheduler=coscheduling
steps:
  namespace: conformance-d13
  selector: batch-conformance.test/test=d13
  watched: workload.kueue.x-k8s.io,trainjob.trainer.kubeflow.org,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d13, labels: {batch-conformance.test/test: d13}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d13-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d13-node-0, batch-conformance.test/test: d13}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, spec: {mlPolicy: {numNodes: 1}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: node, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d13]}]}]}}}, schedulerName: scheduler-plugins-scheduler, tolerations: [{key: batch-conformance.test/node, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d13, batch-conformance.test/job: d13-job1, batch-conformance.test/pod-set: node}, annotations: {batch-conformance.test/state: ready}}}}}}]}}, podGroupPolicy: {coscheduling: {}}}, metadata: {labels: {batch-conformance.test/test: d13}, annotations: {}, name: d13-job1, namespace: conformance-d13}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {suspend: false, runtimeRef: {kind: TrainingRuntime, name: d13-job1}, trainer: {numNodes: 2}}, metadata: {labels: {batch-conformance.test/test: d13}, annotations: {}, name: d13-job1, namespace: conformance-d13}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await pods_have_started 2
  - settle
  - pod1=$(pick pod 'd13-job1-node-0-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d13-job1-node-0-0-2xg6h failed'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
