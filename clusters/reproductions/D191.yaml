# Written by `make reproductions`.
test: training.deadline/tfjob/none
message: "expected: the job fails at its deadline\nobserved: TFJob tc6a295e1-job1 [Created=True (TFJobCreated), Running=True (TFJobRunning)]\n          Pod tc6a295e1-job1-chief-0 [Running, on tc6a295e1-node-0]\n          Pod tc6a295e1-job1-worker-0 [Running, on tc6a295e1-node-0]\n          Pod tc6a295e1-job1-worker-1 [Running, on tc6a295e1-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
options:
- --job=tfjob
- --gang-scheduler=none
steps:
  namespace: conformance-d191
  selector: batch-conformance.test/test=d191
  watched: workload.kueue.x-k8s.io,tfjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d191, labels: {batch-conformance.test/test: d191}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d191-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d191-node-0, batch-conformance.test/test: d191}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false, activeDeadlineSeconds: 8}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d191]}]}]}}}, tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d191, batch-conformance.test/job: d191-job1, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d191]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d191, batch-conformance.test/job: d191-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d191}, annotations: {}, name: d191-job1, namespace: conformance-d191}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
