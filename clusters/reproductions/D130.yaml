# Written by `make reproductions`.
test: quota.fair-reclaim/job/none
message: 'expected: the victim is not preempted again and again

  observed: Workload job-t27302afa-job11-eef3c [QuotaReserved=True (QuotaReserved), Evicted=True (Preempted), Admitted=True (Admitted), Preempted=True (InCohortReclamation), Requeued=True (Preempted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d130
  selector: batch-conformance.test/test=d130
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d130, labels: {batch-conformance.test/test: d130}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d130-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d130-node-0, batch-conformance.test/flavor: d130-flavor1, batch-conformance.test/test: d130}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d130-flavor1, labels: {batch-conformance.test/test: d130}}, spec: {nodeLabels: {batch-conformance.test/flavor: d130-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d130-cohort2, labels: {batch-conformance.test/test: d130}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d130-flavor1, resources: [{name: cpu, nominalQuota: 40m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d130-cohort3, labels: {batch-conformance.test/test: d130}}, spec: {resourceGroups: [], parentName: d130-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d130-queue4, labels: {batch-conformance.test/test: d130}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d130}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d130-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d130-cohort3, preemption: {reclaimWithinCohort: LowerPriority}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d130}, namespace: conformance-d130}, spec: {clusterQueue: d130-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d130-queue5, labels: {batch-conformance.test/test: d130}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d130}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d130-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d130-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d130}, namespace: conformance-d130}, spec: {clusterQueue: d130-queue5}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d130-priority6, labels: {batch-conformance.test/test: d130}}, value: 9}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d130]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d130, batch-conformance.test/job: d130-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, kueue.x-k8s.io/priority-class: d130-priority6, batch-conformance.test/test: d130}, annotations: {}, name: d130-job7, namespace: conformance-d130}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d130-priority8, labels: {batch-conformance.test/test: d130}}, value: 9}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d130]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d130, batch-conformance.test/job: d130-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, kueue.x-k8s.io/priority-class: d130-priority8, batch-conformance.test/test: d130}, annotations: {}, name: d130-job9, namespace: conformance-d130}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d130-queue10, labels: {batch-conformance.test/test: d130}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d130}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d130-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d130-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue10, labels: {batch-conformance.test/test: d130}, namespace: conformance-d130}, spec: {clusterQueue: d130-queue10}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d130]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d130, batch-conformance.test/job: d130-job11, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue10, batch-conformance.test/test: d130}, annotations: {}, name: d130-job11, namespace: conformance-d130}}
    manifests/005.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d130-priority12, labels: {batch-conformance.test/test: d130}}, value: 5}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d130]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d130, batch-conformance.test/job: d130-job13, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, kueue.x-k8s.io/priority-class: d130-priority12, batch-conformance.test/test: d130}, annotations: {}, name: d130-job13, namespace: conformance-d130}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d130-job7-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d130-job9-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d130-job11-[^-]*' Admitted=True
  - await pods_have_started 6
  - settle
  - create manifests/005.yaml
