# Written by `make reproductions`.
test: adapter.rolling-update/statefulset/none/waiting
message: 'expected: no Pod passes the gate without quota

  observed: Pod tf6f3bc08-job3-0 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
steps:
  namespace: conformance-d82
  selector: batch-conformance.test/test=d82
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d82, labels: {batch-conformance.test/test: d82}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d82-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d82-node-0, batch-conformance.test/flavor: d82-flavor2, batch-conformance.test/test: d82}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d82-flavor2, labels: {batch-conformance.test/test: d82}}, spec: {nodeLabels: {batch-conformance.test/flavor: d82-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d82-queue1, labels: {batch-conformance.test/test: d82}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d82}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d82-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d82}, namespace: conformance-d82}, spec: {clusterQueue: d82-queue1}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d82]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d82, batch-conformance.test/job: d82-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d82-job3}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d82}, annotations: {}, name: d82-job3, namespace: conformance-d82}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d82-queue4, labels: {batch-conformance.test/test: d82}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d82}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d82-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d82}, namespace: conformance-d82}, spec: {clusterQueue: d82-queue4}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d82]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d82, batch-conformance.test/job: d82-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d82-job5}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d82}, annotations: {}, name: d82-job5, namespace: conformance-d82}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'statefulset-d82-job3-[^-]*' QuotaReserved=False
  - settle
  - '# sets spec.template.metadata.annotations.revision to new on StatefulSet d82-job3'
  - 'change statefulset.apps d82-job3 -p ''{"spec": {"template": {"metadata": {"annotations": {"revision": "new"}}}}}'''
  - settle
  - create manifests/003.yaml
