# Written by `make reproductions`.
test: quota.drain-without-local-queue/job/none/deleted
message: "expected: its Workload has Evicted=True (ClusterQueueStopped)\nobserved: Job tdcfc7ec0-job4 [Suspended=False (JobResumed)]\n          Workload job-tdcfc7ec0-job4-196d2 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod tdcfc7ec0-job4-0-vhwdb [Running, on tdcfc7ec0-node-0]\n          Pod tdcfc7ec0-job4-1-rmmdw [Running, on tdcfc7ec0-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d149
  selector: batch-conformance.test/test=d149
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d149, labels: {batch-conformance.test/test: d149}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d149-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d149-node-0, batch-conformance.test/flavor: d149-flavor2, batch-conformance.test/test: d149}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d149-flavor2, labels: {batch-conformance.test/test: d149}}, spec: {nodeLabels: {batch-conformance.test/flavor: d149-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d149-queue1, labels: {batch-conformance.test/test: d149}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d149}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d149-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d149}, namespace: conformance-d149}, spec: {clusterQueue: d149-queue1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: d149-queue3, labels: {batch-conformance.test/test: d149}, namespace: conformance-d149}, spec: {clusterQueue: d149-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d149]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d149, batch-conformance.test/job: d149-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: d149-queue3, batch-conformance.test/test: d149}, annotations: {}, name: d149-job4, namespace: conformance-d149}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io d149-queue3 Active=True
  - await exists localqueue.kueue.x-k8s.io queue1 Active=True
  - await exists workload.kueue.x-k8s.io 'job-d149-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# deletes LocalQueue d149-queue3'
  - remove localqueue.kueue.x-k8s.io d149-queue3 --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
  - await not exists localqueue.kueue.x-k8s.io d149-queue3
  - settle
  - '# sets spec.stopPolicy to HoldAndDrain on ClusterQueue d149-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d149-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
