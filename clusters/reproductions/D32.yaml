# Written by `make reproductions`.
test: quota.reclaimed/job/none/partial
message: "expected: the ClusterQueue is charged 10m of cpu\nobserved: Job t5cabb8ad-job3 [Suspended=False (JobResumed)]\n          Workload job-t5cabb8ad-job3-86007 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t5cabb8ad-job3-0-pxnzl [Succeeded, on t5cabb8ad-node-0]\n          Pod t5cabb8ad-job3-1-qq7zn [Succeeded, on t5cabb8ad-node-0]\n          Pod t5cabb8ad-job3-2-56tr6 [Succeeded, on t5cabb8ad-node-0]\n          Pod t5cabb8ad-job3-3-98mkd [Running, on t5cabb8ad-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
alsoSeenOn:
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d32
  selector: batch-conformance.test/test=d32
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d32, labels: {batch-conformance.test/test: d32}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d32-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d32-node-0, batch-conformance.test/flavor: d32-flavor2, batch-conformance.test/test: d32}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d32-flavor2, labels: {batch-conformance.test/test: d32}}, spec: {nodeLabels: {batch-conformance.test/flavor: d32-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d32-queue1, labels: {batch-conformance.test/test: d32}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d32}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d32-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d32}, namespace: conformance-d32}, spec: {clusterQueue: d32-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d32]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d32, batch-conformance.test/job: d32-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d32}, annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}, name: d32-job3, namespace: conformance-d32}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d32-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1=$(pick pod 'd32-job3-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d32-job3-0-pxnzl succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod2=$(pick pod 'd32-job3-1-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d32-job3-1-qq7zn succeeded'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod3=$(pick pod 'd32-job3-2-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d32-job3-2-56tr6 succeeded'
  - 'change pod "$pod3" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
