# Written by `make reproductions`.
test: adapter.evicted-without-pods/statefulset/none
message: "expected: its Workload has QuotaReserved=False\nobserved: StatefulSet t24ec79be-job4\n          Workload statefulset-t24ec79be-job4-cbdb4 [QuotaReserved=True (QuotaReserved), Evicted=True (PodsReadyTimeout), Admitted=True (Admitted), PodsReady=False (WaitForStart)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=statefulset
- --gang-scheduler=none
config:
  waitForPodsReady:
    timeout: 3600s
    recoveryTimeout: 3600s
    blockAdmission: false
    requeuingStrategy:
      backoffLimitCount: 1
      backoffBaseSeconds: 1
  manageJobsWithoutQueueName: true
steps:
  namespace: conformance-d184
  selector: batch-conformance.test/test=d184
  watched: workload.kueue.x-k8s.io,statefulset.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d184, labels: {batch-conformance.test/test: d184}}}
    manifests/002.yaml:
    - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: d184-runtime1, labels: {batch-conformance.test/test: d184}}, handler: any}
    - {apiVersion: v1, kind: Node, metadata: {name: d184-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d184-node-0, batch-conformance.test/flavor: d184-flavor3, batch-conformance.test/test: d184}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d184-flavor3, labels: {batch-conformance.test/test: d184}}, spec: {nodeLabels: {batch-conformance.test/flavor: d184-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d184-queue2, labels: {batch-conformance.test/test: d184}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d184}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d184-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d184}, namespace: conformance-d184}, spec: {clusterQueue: d184-queue2}}
    - {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d184]}]}]}}}, runtimeClassName: d184-runtime1, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d184, batch-conformance.test/job: d184-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: pending}}}, selector: {matchLabels: {batch-conformance.test/job: d184-job4}}, podManagementPolicy: Parallel}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d184}, annotations: {}, name: d184-job4, namespace: conformance-d184}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'statefulset-d184-job4-[^-]*' Admitted=True
  - settle
  - '# deletes RuntimeClass d184-runtime1'
  - remove runtimeclass.node.k8s.io d184-runtime1 --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - pod1=$(pick pod 'd184-job4-.*' deletedAt= phase=Pending) || exit 2
  - '# deletes Pod d184-job4-0'
  - remove pod "$pod1" --cascade=background
  - pod2=$(pick pod 'd184-job4-.*' deletedAt= phase=Pending) || exit 2
  - '# deletes Pod d184-job4-1'
  - remove pod "$pod2" --cascade=background
  - settle
  - workload3=$(pick workload.kueue.x-k8s.io 'statefulset-d184-job4-[^-]*' deletedAt=) || exit 2
  - '# moves the Workload''s Admitted condition 3600 s into the past'
  - 'change workload.kueue.x-k8s.io "$workload3" --subresource=status -p ''{"status": {"conditions": [{"lastTransitionTime": "''"$(ago 2)"''", "message": "Quota reserved in ClusterQueue d184-queue2", "observedGeneration": 1, "reason": "QuotaReserved", "status": "True", "type": "QuotaReserved"}, {"lastTransitionTime": "''"$(ago 3602)"''", "message": "The workload is admitted", "observedGeneration": 1, "reason": "Admitted", "status": "True", "type": "Admitted"}, {"lastTransitionTime": "''"$(ago 2)"''", "message": "Not all pods are ready or succeeded", "observedGeneration": 1, "reason": "WaitForStart", "status": "False", "type": "PodsReady"}]}}'''
