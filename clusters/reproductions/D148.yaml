# Written by `make reproductions`.
test: quota.share-rises/job/none
message: "expected: its Workload has Evicted=True (Preempted)\nobserved: Job ta32efc68-job6 [Suspended=False (JobResumed)]\n          Workload job-ta32efc68-job6-e1e79 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod ta32efc68-job6-0-7fk8b [Running, on ta32efc68-node-0]\n          Pod ta32efc68-job6-1-m6d29 [Running, on ta32efc68-node-0]\n          Job ta32efc68-job7 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-ta32efc68-job7-4f6cc [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor ta32efc68-flavor1, 20m more needed]\n          no Pod\n          Job ta32efc68-job12 [Suspended=False (JobResumed)]\n          Workload job-ta32efc68-job12-09ab4 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod ta32efc68-job12-0-52c4n [Running, on ta32efc68-node-1]\n          Pod ta32efc68-job12-1-nnk48 [Running, on ta32efc68-node-1]"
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
  namespace: conformance-d148
  selector: batch-conformance.test/test=d148
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d148, labels: {batch-conformance.test/test: d148}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d148-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d148-node-0, batch-conformance.test/flavor: d148-flavor1, batch-conformance.test/test: d148}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d148-flavor1, labels: {batch-conformance.test/test: d148}}, spec: {nodeLabels: {batch-conformance.test/flavor: d148-flavor1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d148-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d148-node-1, batch-conformance.test/flavor: d148-flavor2, batch-conformance.test/test: d148}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d148-flavor2, labels: {batch-conformance.test/test: d148}}, spec: {nodeLabels: {batch-conformance.test/flavor: d148-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d148-cohort3, labels: {batch-conformance.test/test: d148}}, spec: {resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d148-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d148-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d148-queue4, labels: {batch-conformance.test/test: d148}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d148}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d148-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d148-flavor2, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d148-cohort3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d148}, namespace: conformance-d148}, spec: {clusterQueue: d148-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d148-queue5, labels: {batch-conformance.test/test: d148}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d148}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d148-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d148-cohort3, preemption: {reclaimWithinCohort: Any}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d148}, namespace: conformance-d148}, spec: {clusterQueue: d148-queue5}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d148]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d148, batch-conformance.test/job: d148-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d148}, annotations: {}, name: d148-job6, namespace: conformance-d148}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d148]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d148, batch-conformance.test/job: d148-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d148}, annotations: {}, name: d148-job7, namespace: conformance-d148}}
    manifests/004.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d148]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d148, batch-conformance.test/job: d148-job12, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d148}, annotations: {}, name: d148-job12, namespace: conformance-d148}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d148-job6-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d148-job7-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d148-job12-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
