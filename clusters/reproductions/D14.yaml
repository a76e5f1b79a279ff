# Written by `make reproductions`.
test: gang.min-resources/trainjob/coscheduling/limits
message: 'minResources must have cpu: 40m, not None'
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
  namespace: conformance-d14
  selector: batch-conformance.test/test=d14
  watched: workload.kueue.x-k8s.io,trainjob.trainer.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d14, labels: {batch-conformance.test/test: d14}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d14-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d14-node-0, batch-conformance.test/test: d14}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainingRuntime, spec: {mlPolicy: {numNodes: 1}, template: {spec: {replicatedJobs: [{name: node, template: {metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}, spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: node, image: batch-conformance.test/workload, resources: {limits: {cpu: 20m}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d14]}]}]}}}, schedulerName: scheduler-plugins-scheduler, tolerations: [{key: batch-conformance.test/node, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d14, batch-conformance.test/job: d14-job1, batch-conformance.test/pod-set: node}, annotations: {batch-conformance.test/state: ready}}}}}}]}}, podGroupPolicy: {coscheduling: {}}}, metadata: {labels: {batch-conformance.test/test: d14}, annotations: {}, name: d14-job1, namespace: conformance-d14}}
    - {apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, spec: {suspend: false, runtimeRef: {kind: TrainingRuntime, name: d14-job1}, trainer: {numNodes: 2}}, metadata: {labels: {batch-conformance.test/test: d14}, annotations: {}, name: d14-job1, namespace: conformance-d14}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
