# Written by `make reproductions`.
test: quota.priority-lowered/job/none
message: "expected: its Workload has Evicted=True (Preempted)\nobserved: Job tac0d4d59-job3 [Suspended=False (JobResumed)]\n          Workload job-tac0d4d59-job3-32adb [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod tac0d4d59-job3-0-vqxgc [Running, on tac0d4d59-node-0]\n          Pod tac0d4d59-job3-1-vqsr4 [Running, on tac0d4d59-node-0]\n          Job tac0d4d59-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-tac0d4d59-job4-9a28a [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor tac0d4d59-flavor2, 20m more needed]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d134
  selector: batch-conformance.test/test=d134
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d134, labels: {batch-conformance.test/test: d134}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d134-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d134-node-0, batch-conformance.test/flavor: d134-flavor2, batch-conformance.test/test: d134}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d134-flavor2, labels: {batch-conformance.test/test: d134}}, spec: {nodeLabels: {batch-conformance.test/flavor: d134-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d134-queue1, labels: {batch-conformance.test/test: d134}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d134}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d134-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], preemption: {withinClusterQueue: LowerPriority}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d134}, namespace: conformance-d134}, spec: {clusterQueue: d134-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d134]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d134, batch-conformance.test/job: d134-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d134}, annotations: {}, name: d134-job3, namespace: conformance-d134}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d134]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d134, batch-conformance.test/job: d134-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d134}, annotations: {}, name: d134-job4, namespace: conformance-d134}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d134-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d134-job4-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - workload1=$(pick workload.kueue.x-k8s.io 'job-d134-job3-[^-]*' deletedAt=) || exit 2
  - '# sets spec.priority to -1 on Workload job-d134-job3-32adb'
  - 'change workload.kueue.x-k8s.io "$workload1" -p ''{"spec": {"priority": -1}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
