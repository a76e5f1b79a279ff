# Written by `make reproductions`.
test: quota.usage-sharing-preempts/job/none
message: 'expected: the victim is not preempted again and again

  observed: Workload job-t3a05a50a-job7-a049c [QuotaReserved=True (QuotaReserved), Evicted=True (Preempted), Admitted=True (Admitted), Preempted=True (InClusterQueue), Requeued=True (Preempted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  admissionFairSharing:
    usageHalfLifeTime: 10s
    usageSamplingInterval: 1s
steps:
  namespace: conformance-d164
  selector: batch-conformance.test/test=d164
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d164, labels: {batch-conformance.test/test: d164}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d164-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d164-node-0, batch-conformance.test/flavor: d164-flavor1, batch-conformance.test/test: d164}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d164-flavor1, labels: {batch-conformance.test/test: d164}}, spec: {nodeLabels: {batch-conformance.test/flavor: d164-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d164-queue2, labels: {batch-conformance.test/test: d164}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d164}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d164-flavor1, resources: [{name: cpu, nominalQuota: 1000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}, preemption: {withinClusterQueue: LowerPriority}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d164}, namespace: conformance-d164}, spec: {clusterQueue: d164-queue2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: d164-queue3, labels: {batch-conformance.test/test: d164}, namespace: conformance-d164}, spec: {clusterQueue: d164-queue2, fairSharing: {weight: '1000'}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d164-priority4, labels: {batch-conformance.test/test: d164}}, value: 0}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 1, completions: 1, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 1000m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d164]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d164, batch-conformance.test/job: d164-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, kueue.x-k8s.io/priority-class: d164-priority4, batch-conformance.test/test: d164}, annotations: {}, name: d164-job5, namespace: conformance-d164}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d164-priority6, labels: {batch-conformance.test/test: d164}}, value: 0}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 1, completions: 1, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 1000m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d164]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d164, batch-conformance.test/job: d164-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: d164-queue3, kueue.x-k8s.io/priority-class: d164-priority6, batch-conformance.test/test: d164}, annotations: {}, name: d164-job7, namespace: conformance-d164}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d164-priority8, labels: {batch-conformance.test/test: d164}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 1, completions: 1, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 1000m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d164]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d164, batch-conformance.test/job: d164-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, kueue.x-k8s.io/priority-class: d164-priority8, batch-conformance.test/test: d164}, annotations: {}, name: d164-job9, namespace: conformance-d164}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io d164-queue3 Active=True
  - await exists localqueue.kueue.x-k8s.io queue2 Active=True
  - await exists workload.kueue.x-k8s.io 'job-d164-job5-[^-]*' Admitted=True
  - await pods_have_started 1
  - settle
  - '# deletes Job d164-job5'
  - remove job.batch d164-job5 --cascade=background
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d164-job7-[^-]*' Admitted=True
  - await not exists job.batch d164-job5
  - settle
  - create manifests/004.yaml
