# Written by `make reproductions`.
test: quota.preempt-for-pods/job/none
message: "expected: its Workload has Evicted=True (Preempted)\nobserved: Job te2b13113-job3 [Suspended=False (JobResumed)]\n          Workload job-te2b13113-job3-d799e [PodsReady=True (Started), QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod te2b13113-job3-0-zlxf9 [Running, on te2b13113-node-0]\n          Pod te2b13113-job3-1-426s7 [Running, on te2b13113-node-0]\n          Job te2b13113-job4 [Suspended=False (JobResumed)]\n          Workload job-te2b13113-job4-dd54b [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), PodsReady=True (Started)]\n          Pod te2b13113-job4-0-m6x54 [Running, on te2b13113-node-0]\n          Pod te2b13113-job4-1-h296d [Running, on te2b13113-node-0]\n          Job te2b13113-job6 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-te2b13113-job6-a8444 [QuotaReserved=False (WaitingForQuota): Workload no longer fits after processing another workload, Admitted=False (NoReservation), PodsReady=False (WaitForStart)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
- --use=kueue=main
steps:
  namespace: conformance-d142
  selector: batch-conformance.test/test=d142
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d142, labels: {batch-conformance.test/test: d142}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d142-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d142-node-0, batch-conformance.test/flavor: d142-flavor1, batch-conformance.test/test: d142}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d142-flavor1, labels: {batch-conformance.test/test: d142}}, spec: {nodeLabels: {batch-conformance.test/flavor: d142-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d142-queue2, labels: {batch-conformance.test/test: d142}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d142}}, resourceGroups: [{coveredResources: [cpu, pods, memory, batch-conformance.test/accelerator], flavors: [{name: d142-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: pods, nominalQuota: '4'}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], preemption: {withinClusterQueue: LowerPriority}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d142}, namespace: conformance-d142}, spec: {clusterQueue: d142-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d142]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d142, batch-conformance.test/job: d142-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d142}, annotations: {}, name: d142-job3, namespace: conformance-d142}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d142]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d142, batch-conformance.test/job: d142-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d142}, annotations: {}, name: d142-job4, namespace: conformance-d142}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d142-priority5, labels: {batch-conformance.test/test: d142}}, value: 5}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d142]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d142, batch-conformance.test/job: d142-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, kueue.x-k8s.io/priority-class: d142-priority5, batch-conformance.test/test: d142}, annotations: {}, name: d142-job6, namespace: conformance-d142}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d142-job3-[^-]*' Admitted=True
  - await exists workload.kueue.x-k8s.io 'job-d142-job4-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - create manifests/003.yaml
