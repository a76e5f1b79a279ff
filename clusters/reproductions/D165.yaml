# Written by `make reproductions`.
test: quota.without-fungibility/job/none
message: "expected: its Workload is admitted\nobserved: Job t5e9818b7-job4 [Suspended=False (JobResumed)]\n          Workload job-t5e9818b7-job4-88177 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t5e9818b7-job4-0-jrdxn [Running, on t5e9818b7-node-0]\n          Pod t5e9818b7-job4-1-lh5sv [Running, on t5e9818b7-node-0]\n          Job t5e9818b7-job5 [Suspended=False (JobResumed)]\n          Workload job-t5e9818b7-job5-f12ba [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t5e9818b7-job5-0-8sskk [Running, on t5e9818b7-node-1]\n          Pod t5e9818b7-job5-1-rvqzz [Running, on t5e9818b7-node-1]\n          Job t5e9818b7-job7 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t5e9818b7-job7-4bdd5 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t5e9818b7-flavor1, 10m more needed, insufficient unused quota for cpu in flavor t5e9818b7-flavor2, 10m more needed]\n          no Pod\n          Job t5e9818b7-job8 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t5e9818b7-job8-be6fc\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  featureGates:
    FlavorFungibility: false
steps:
  namespace: conformance-d165
  selector: batch-conformance.test/test=d165
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d165, labels: {batch-conformance.test/test: d165}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d165-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d165-node-0, batch-conformance.test/flavor: d165-flavor1, batch-conformance.test/test: d165}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d165-flavor1, labels: {batch-conformance.test/test: d165}}, spec: {nodeLabels: {batch-conformance.test/flavor: d165-flavor1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d165-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d165-node-1, batch-conformance.test/flavor: d165-flavor2, batch-conformance.test/test: d165}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d165-flavor2, labels: {batch-conformance.test/test: d165}}, spec: {nodeLabels: {batch-conformance.test/flavor: d165-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d165-queue3, labels: {batch-conformance.test/test: d165}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d165}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d165-flavor1, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d165-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d165}, namespace: conformance-d165}, spec: {clusterQueue: d165-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d165]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d165, batch-conformance.test/job: d165-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d165}, annotations: {}, name: d165-job4, namespace: conformance-d165}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d165]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d165, batch-conformance.test/job: d165-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d165}, annotations: {}, name: d165-job5, namespace: conformance-d165}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d165-priority6, labels: {batch-conformance.test/test: d165}}, value: 10}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d165]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d165, batch-conformance.test/job: d165-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d165-priority6, batch-conformance.test/test: d165}, annotations: {}, name: d165-job7, namespace: conformance-d165}}
    manifests/005.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 1, completions: 1, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d165]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d165, batch-conformance.test/job: d165-job8, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d165}, annotations: {}, name: d165-job8, namespace: conformance-d165}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d165-job4-[^-]*' Admitted=True
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d165-job5-[^-]*' Admitted=True
  - await pods_have_started 1
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d165-job7-[^-]*' QuotaReserved=False
  - await pods_have_started 3
  - settle
  - create manifests/005.yaml
