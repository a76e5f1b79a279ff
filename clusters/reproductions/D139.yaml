# Written by `make reproductions`.
test: quota.preempt-to-borrow/job/none
message: 'expected: the victim is not preempted again and again

  observed: Workload job-td78a6a8b-job6-0bbaa [QuotaReserved=True (QuotaReserved), Evicted=True (Preempted), Admitted=True (Admitted), Preempted=True (InCohortReclaimWhileBorrowing), Requeued=True (Preempted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d139
  selector: batch-conformance.test/test=d139
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d139, labels: {batch-conformance.test/test: d139}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d139-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d139-node-0, batch-conformance.test/flavor: d139-flavor1, batch-conformance.test/test: d139}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d139-flavor1, labels: {batch-conformance.test/test: d139}}, spec: {nodeLabels: {batch-conformance.test/flavor: d139-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d139-cohort2, labels: {batch-conformance.test/test: d139}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d139-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d139-cohort3, labels: {batch-conformance.test/test: d139}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d139-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], parentName: d139-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d139-queue4, labels: {batch-conformance.test/test: d139}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d139}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d139-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d139-cohort3, preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d139}, namespace: conformance-d139}, spec: {clusterQueue: d139-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d139-queue5, labels: {batch-conformance.test/test: d139}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d139}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d139-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d139-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d139}, namespace: conformance-d139}, spec: {clusterQueue: d139-queue5}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d139]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d139, batch-conformance.test/job: d139-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d139}, annotations: {}, name: d139-job6, namespace: conformance-d139}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d139-priority7, labels: {batch-conformance.test/test: d139}}, value: 5}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d139]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d139, batch-conformance.test/job: d139-job8, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, kueue.x-k8s.io/priority-class: d139-priority7, batch-conformance.test/test: d139}, annotations: {}, name: d139-job8, namespace: conformance-d139}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d139-job6-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
