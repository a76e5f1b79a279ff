# Written by `make reproductions`.
test: adapter.podsets/raycluster/none/shapes
message: the Workload of the shape below-its-minimum must have its pod sets
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  kuberay: v1.6.2
options:
- --job=raycluster
- --gang-scheduler=none
steps:
  namespace: conformance-d73
  selector: batch-conformance.test/test=d73
  watched: workload.kueue.x-k8s.io,raycluster.ray.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d73, labels: {batch-conformance.test/test: d73}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d73-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d73-node-0, batch-conformance.test/flavor: d73-flavor2, batch-conformance.test/test: d73}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d73-flavor2, labels: {batch-conformance.test/test: d73}}, spec: {nodeLabels: {batch-conformance.test/flavor: d73-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d73-queue1, labels: {batch-conformance.test/test: d73}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d73}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d73-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d73}, namespace: conformance-d73}, spec: {clusterQueue: d73-queue1}}
    - {apiVersion: ray.io/v1, kind: RayCluster, spec: {suspend: false, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: head, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d73]}]}]}}}, tolerations: [{key: batch-conformance.test/head, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d73, batch-conformance.test/job: d73-job3, batch-conformance.test/pod-set: head}, annotations: {batch-conformance.test/state: ready}}}}, workerGroupSpecs: [{groupName: workers, replicas: 2, numOfHosts: 3, rayStartParams: {}, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d73]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d73, batch-conformance.test/job: d73-job3, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}]}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d73}, annotations: {}, name: d73-job3, namespace: conformance-d73}}
    manifests/003.yaml:
    - {apiVersion: ray.io/v1, kind: RayCluster, spec: {suspend: false, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: head, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d73]}]}]}}}, tolerations: [{key: batch-conformance.test/head, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d73, batch-conformance.test/job: d73-job4, batch-conformance.test/pod-set: head}, annotations: {batch-conformance.test/state: ready}}}}, workerGroupSpecs: [{groupName: workers, replicas: 2, numOfHosts: 1, rayStartParams: {}, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d73]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d73, batch-conformance.test/job: d73-job4, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}, minReplicas: 4, maxReplicas: 4}]}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d73}, annotations: {}, name: d73-job4, namespace: conformance-d73}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
