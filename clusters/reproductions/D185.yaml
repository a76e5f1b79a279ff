# Written by `make reproductions`.
test: adapter.serving-group/podgroup/none
message: "expected: the evicted Pods go\nobserved: Pod tc05cd83c-job3 [Failed, on tc05cd83c-node-0, being deleted]\n          Pod tc05cd83c-job3-1 [Failed, on tc05cd83c-node-0, being deleted]\n          Pod tc05cd83c-job3-2 [Failed, on tc05cd83c-node-0, being deleted]\n          Workload tc05cd83c-job3 [QuotaReserved=False (Pending): The workload is deactivated, Evicted=True (Deactivated), Admitted=False (NoReservation), WaitingForReplacementPods=True (Deactivated), Requeued=False (Deactivated)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=podgroup
- --gang-scheduler=none
steps:
  namespace: conformance-d185
  selector: batch-conformance.test/test=d185
  watched: workload.kueue.x-k8s.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d185, labels: {batch-conformance.test/test: d185}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d185-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d185-node-0, batch-conformance.test/flavor: d185-flavor2, batch-conformance.test/test: d185}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d185-flavor2, labels: {batch-conformance.test/test: d185}}, spec: {nodeLabels: {batch-conformance.test/flavor: d185-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d185-queue1, labels: {batch-conformance.test/test: d185}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d185}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d185-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d185}, namespace: conformance-d185}, spec: {clusterQueue: d185-queue1}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d185-job3, labels: {batch-conformance.test/test: d185, batch-conformance.test/job: d185-job3, batch-conformance.test/pod-set: driver, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d185-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-serving: 'true', kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d185}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d185]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d185-job3-1, labels: {batch-conformance.test/test: d185, batch-conformance.test/job: d185-job3, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d185-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-serving: 'true', kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d185}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d185]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
    - {apiVersion: v1, kind: Pod, metadata: {name: d185-job3-2, labels: {batch-conformance.test/test: d185, batch-conformance.test/job: d185-job3, batch-conformance.test/pod-set: worker, kueue.x-k8s.io/queue-name: queue1, kueue.x-k8s.io/pod-group-name: d185-job3}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/pod-group-serving: 'true', kueue.x-k8s.io/pod-group-total-count: '3'}, namespace: conformance-d185}, spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d185]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io d185-job3 Admitted=True
  - await pods_have_started 3
  - settle
  - '# deactivates Workload d185-job3'
  - 'change workload.kueue.x-k8s.io d185-job3 -p ''{"spec": {"active": false}}'''
