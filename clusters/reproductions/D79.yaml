# Written by `make reproductions`.
test: adapter.finish/podgroup/none/failed
message: the Workload must be finished as Failed
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=podgroup
- --gang-scheduler=none
steps:
  namespace: conformance-d79
  selector: batch-conformance.test/test=d79
  watched: workload.kueue.x-k8s.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d79, labels: {batch-conformance.test/test: d79}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d79-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d79-node-0, batch-conformance.test/flavor: d79-flavor2, batch-conformance.test/test: d79}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d79-flavor2, labels: {batch-conformance.test/test: d79}}, spec: {nodeLabels: {batch-conformance.test/flavor: d79-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d79-queue1, labels: {batch-conformance.test/test: d79}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d79}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d79-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d79}, namespace: conformance-d79}, spec: {clusterQueue: d79-queue1}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job3, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job3, batch-conformance.test/pod-set: driver, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job3-1, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job3, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job3-2, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job3, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job4, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job4, batch-conformance.test/pod-set: driver, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job4-1, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d79-job4-2, labels: {batch-conformance.test/test: d79, batch-conformance.test/job: d79-job4, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d79-job4}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d79}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d79]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io d79-job3 Admitted=True
  - await pods_have_started 3
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io d79-job4 QuotaReserved=False
  - settle
  - '# marks Pod d79-job3 as not to be replaced'
  - 'change pod d79-job3 -p ''{"metadata": {"annotations": {"kueue.x-k8s.io/retriable-in-group": "false"}}}'''
  - '# makes Pod d79-job3 failed'
  - 'change pod d79-job3 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
  - '# makes Pod d79-job3-1 failed'
  - 'change pod d79-job3-1 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
  - '# makes Pod d79-job3-2 failed'
  - 'change pod d79-job3-2 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "failed"}}}'''
