# Written by `make reproductions`.
test: adapter.move-after-eviction/job/none
message: "expected: the Workload follows the label\nobserved: Job t4d33c8e8-job5 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t4d33c8e8-job5-a50b3 [QuotaReserved=False (Inadmissible): ClusterQueue t4d33c8e8-queue1 is inactive, Evicted=True (ClusterQueueStopped), Admitted=False (NoReservation), Requeued=False (ClusterQueueStopped)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d198
  selector: batch-conformance.test/test=d198
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d198, labels: {batch-conformance.test/test: d198}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d198-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d198-node-0, batch-conformance.test/flavor: d198-flavor2, batch-conformance.test/test: d198}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d198-flavor2, labels: {batch-conformance.test/test: d198}}, spec: {nodeLabels: {batch-conformance.test/flavor: d198-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d198-queue1, labels: {batch-conformance.test/test: d198}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d198}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d198-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d198}, namespace: conformance-d198}, spec: {clusterQueue: d198-queue1}}
    - {apiVersion: v1, kind: Node, metadata: {name: d198-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d198-node-1, batch-conformance.test/flavor: d198-flavor4, batch-conformance.test/test: d198}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d198-flavor4, labels: {batch-conformance.test/test: d198}}, spec: {nodeLabels: {batch-conformance.test/flavor: d198-flavor4}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d198-queue3, labels: {batch-conformance.test/test: d198}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d198}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d198-flavor4, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d198}, namespace: conformance-d198}, spec: {clusterQueue: d198-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d198]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d198, batch-conformance.test/job: d198-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d198}, annotations: {}, name: d198-job5, namespace: conformance-d198}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d198-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# holds and drains ClusterQueue d198-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d198-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
  - await exists workload.kueue.x-k8s.io 'job-d198-job5-[^-]*' Evicted=True
  - settle
  - '# sets metadata.labels."kueue.x-k8s.io/queue-name" to queue3 on Job d198-job5'
  - 'change job.batch d198-job5 -p ''{"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "queue3"}}}'''
