# Written by `make reproductions`.
test: quota.preempt-and-borrow/job/none
message: "expected: its Workload has Evicted=True (Preempted)\nobserved: Job t1dce5bd1-job4 [Suspended=False (JobResumed)]\n          Workload job-t1dce5bd1-job4-83fdd [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t1dce5bd1-job4-0-h4kjd [Running, on t1dce5bd1-node-0]\n          Pod t1dce5bd1-job4-1-gw6f4 [Running, on t1dce5bd1-node-0]\n          Job t1dce5bd1-job6 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t1dce5bd1-job6-f0205 [QuotaReserved=False (Pending): Workload no longer fits after processing another workload]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d124
  selector: batch-conformance.test/test=d124
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d124, labels: {batch-conformance.test/test: d124}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d124-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d124-node-0, batch-conformance.test/flavor: d124-flavor1, batch-conformance.test/test: d124}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d124-flavor1, labels: {batch-conformance.test/test: d124}}, spec: {nodeLabels: {batch-conformance.test/flavor: d124-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d124-cohort2, labels: {batch-conformance.test/test: d124}}, spec: {resourceGroups: [{coveredResources: [cpu, pods, memory, batch-conformance.test/accelerator], flavors: [{name: d124-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: pods, nominalQuota: '100'}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d124-queue3, labels: {batch-conformance.test/test: d124}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d124}}, resourceGroups: [{coveredResources: [cpu, pods, memory, batch-conformance.test/accelerator], flavors: [{name: d124-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: pods, nominalQuota: '0'}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d124-cohort2, preemption: {withinClusterQueue: LowerPriority}, flavorFungibility: {whenCanBorrow: TryNextFlavor, whenCanPreempt: TryNextFlavor, preference: PreemptionOverBorrowing}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d124}, namespace: conformance-d124}, spec: {clusterQueue: d124-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d124]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d124, batch-conformance.test/job: d124-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d124}, annotations: {}, name: d124-job4, namespace: conformance-d124}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d124-priority5, labels: {batch-conformance.test/test: d124}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d124]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d124, batch-conformance.test/job: d124-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d124-priority5, batch-conformance.test/test: d124}, annotations: {}, name: d124-job6, namespace: conformance-d124}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d124-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
