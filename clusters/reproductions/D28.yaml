# Written by `make reproductions`.
test: gang.min-resources-sidecars/tfjob/coscheduling
message: 'minResources must have cpu: 60m, not 30m'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
  scheduler-plugins: v0.34.7
options:
- --job=tfjob
- --gang-scheduler=coscheduling
steps:
  namespace: conformance-d28
  selector: batch-conformance.test/test=d28
  watched: workload.kueue.x-k8s.io,tfjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d28, labels: {batch-conformance.test/test: d28}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d28-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d28-node-0, batch-conformance.test/test: d28}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d28]}]}]}}}, initContainers: [{name: sidecar, image: batch-conformance.test/workload, restartPolicy: Always, resources: {requests: {cpu: 10m}}}], tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d28, batch-conformance.test/job: d28-job1, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d28]}]}]}}}, initContainers: [{name: sidecar, image: batch-conformance.test/workload, restartPolicy: Always, resources: {requests: {cpu: 10m}}}], tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d28, batch-conformance.test/job: d28-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {batch-conformance.test/test: d28}, annotations: {}, name: d28-job1, namespace: conformance-d28}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
