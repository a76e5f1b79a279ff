# Written by `make reproductions`.
test: gang.min-resources-sidecars/raycluster/volcano
message: 'minResources must have cpu: 60m, not 30m'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  kuberay: v1.6.2
options:
- --job=raycluster
- --gang-scheduler=volcano
steps:
  namespace: conformance-d98
  selector: batch-conformance.test/test=d98
  watched: workload.kueue.x-k8s.io,raycluster.ray.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d98, labels: {batch-conformance.test/test: d98}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d98-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d98-node-0, batch-conformance.test/test: d98}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: ray.io/v1, kind: RayCluster, spec: {suspend: false, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: head, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d98]}]}]}}}, initContainers: [{name: sidecar, image: batch-conformance.test/workload, restartPolicy: Always, resources: {requests: {cpu: 10m}}}], tolerations: [{key: batch-conformance.test/head, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d98, batch-conformance.test/job: d98-job1, batch-conformance.test/pod-set: head}, annotations: {batch-conformance.test/state: ready}}}}, workerGroupSpecs: [{groupName: workers, replicas: 2, numOfHosts: 1, rayStartParams: {}, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d98]}]}]}}}, initContainers: [{name: sidecar, image: batch-conformance.test/workload, restartPolicy: Always, resources: {requests: {cpu: 10m}}}], tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d98, batch-conformance.test/job: d98-job1, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}]}, metadata: {labels: {batch-conformance.test/test: d98}, annotations: {}, name: d98-job1, namespace: conformance-d98}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
