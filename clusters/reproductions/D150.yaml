# Written by `make reproductions`.
test: quota.preemption-ends/job/none
message: 'expected: no job is preempted again and again

  observed: Workload job-tb617e05e-job6-b6acf [QuotaReserved=True (QuotaReserved), Evicted=True (Preempted), Admitted=True (Admitted), Preempted=True (InCohortReclaimWhileBorrowing), Requeued=True (Preempted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d150
  selector: batch-conformance.test/test=d150
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d150, labels: {batch-conformance.test/test: d150}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d150-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d150-node-0, batch-conformance.test/flavor: d150-flavor1, batch-conformance.test/test: d150}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d150-flavor1, labels: {batch-conformance.test/test: d150}}, spec: {nodeLabels: {batch-conformance.test/flavor: d150-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d150-queue3, labels: {batch-conformance.test/test: d150}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d150}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d150-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d150-cohort2, preemption: {reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}, withinClusterQueue: LowerPriority}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d150}, namespace: conformance-d150}, spec: {clusterQueue: d150-queue3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d150-queue4, labels: {batch-conformance.test/test: d150}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d150}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d150-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d150-cohort2, preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d150}, namespace: conformance-d150}, spec: {clusterQueue: d150-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d150-priority5, labels: {batch-conformance.test/test: d150}}, value: 1}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d150]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d150, batch-conformance.test/job: d150-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d150-priority5, batch-conformance.test/test: d150}, annotations: {}, name: d150-job6, namespace: conformance-d150}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d150]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d150, batch-conformance.test/job: d150-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d150}, annotations: {}, name: d150-job7, namespace: conformance-d150}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d150-priority8, labels: {batch-conformance.test/test: d150}}, value: 5}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d150]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d150, batch-conformance.test/job: d150-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, kueue.x-k8s.io/priority-class: d150-priority8, batch-conformance.test/test: d150}, annotations: {}, name: d150-job9, namespace: conformance-d150}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d150-job6-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d150-job7-[^-]*' QuotaReserved=False
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d150-job6-[^-]*' Evicted=True
  - await exists workload.kueue.x-k8s.io 'job-d150-job9-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
