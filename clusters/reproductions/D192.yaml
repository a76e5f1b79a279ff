# Written by `make reproductions`.
test: quota.fair-reclaim-removed-flavor/job/none
message: "expected: its Workload has Evicted=True (Preempted)\nobserved: Job te02892b8-job5 [Suspended=False (JobResumed)]\n          Workload job-te02892b8-job5-ef18f [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod te02892b8-job5-0-rnl2b [Running, on te02892b8-node-0]\n          Pod te02892b8-job5-1-tpzkm [Running, on te02892b8-node-0]\n          Job te02892b8-job9 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-te02892b8-job9-526d8 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor te02892b8-flavor1, 20m more needed]\n          no Pod"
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
  namespace: conformance-d192
  selector: batch-conformance.test/test=d192
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d192, labels: {batch-conformance.test/test: d192}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d192-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d192-node-0, batch-conformance.test/flavor: d192-flavor1, batch-conformance.test/test: d192}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d192-flavor1, labels: {batch-conformance.test/test: d192}}, spec: {nodeLabels: {batch-conformance.test/flavor: d192-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d192-queue3, labels: {batch-conformance.test/test: d192}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d192}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d192-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d192-cohort2, preemption: {reclaimWithinCohort: Any}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d192}, namespace: conformance-d192}, spec: {clusterQueue: d192-queue3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d192-queue4, labels: {batch-conformance.test/test: d192}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d192}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d192-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d192-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d192}, namespace: conformance-d192}, spec: {clusterQueue: d192-queue4}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d192]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d192, batch-conformance.test/job: d192-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d192}, annotations: {}, name: d192-job5, namespace: conformance-d192}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d192-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d192-node-1, batch-conformance.test/flavor: d192-flavor6, batch-conformance.test/test: d192}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d192-flavor6, labels: {batch-conformance.test/test: d192}}, spec: {nodeLabels: {batch-conformance.test/flavor: d192-flavor6}}}
    manifests/004.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d192]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d192, batch-conformance.test/job: d192-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d192}, annotations: {}, name: d192-job9, namespace: conformance-d192}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d192-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - '# gives 0 Pods of d192-flavor6 to ClusterQueue d192-queue4'
  - 'change clusterqueue.kueue.x-k8s.io d192-queue4 -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d192-flavor6", "resources": [{"name": "cpu", "nominalQuota": "0m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/004.yaml
