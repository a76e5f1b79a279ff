# Written by `make reproductions`.
test: topology.group/tfjob/none
message: 'expected: a group with two topologies is rejected

  observed: the API server accepted it'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
alsoSeenOn:
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=tfjob
- --gang-scheduler=none
steps:
  namespace: conformance-d16
  selector: batch-conformance.test/test=d16
  watched: workload.kueue.x-k8s.io,tfjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d16, labels: {batch-conformance.test/test: d16}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d16-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d16-node-0, batch-conformance.test/test: d16}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d16]}]}]}}}, tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d16, batch-conformance.test/job: d16-job1, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-group-name: group, kueue.x-k8s.io/podset-required-topology: example.com/rack}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d16]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d16, batch-conformance.test/job: d16-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-group-name: group, kueue.x-k8s.io/podset-required-topology: other}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: q, batch-conformance.test/test: d16}, annotations: {}, name: d16-job1, namespace: conformance-d16}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - attempt create manifests/003.yaml
