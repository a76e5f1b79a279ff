# Written by `make reproductions`.
test: quota.borrower-leaves/job/none
message: "expected: its Workload is admitted\nobserved: Job t3dd33fdc-job5 [Suspended=False (JobResumed)]\n          Workload job-t3dd33fdc-job5-e6c2f [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t3dd33fdc-job5-0-gbm99 [Running, on t3dd33fdc-node-0]\n          Pod t3dd33fdc-job5-1-zptll [Running, on t3dd33fdc-node-0]\n          Job t3dd33fdc-job6 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t3dd33fdc-job6-86ab0 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t3dd33fdc-flavor1, 20m more needed]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d133
  selector: batch-conformance.test/test=d133
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d133, labels: {batch-conformance.test/test: d133}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d133-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d133-node-0, batch-conformance.test/flavor: d133-flavor1, batch-conformance.test/test: d133}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d133-flavor1, labels: {batch-conformance.test/test: d133}}, spec: {nodeLabels: {batch-conformance.test/flavor: d133-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d133-queue3, labels: {batch-conformance.test/test: d133}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d133}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d133-flavor1, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d133-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d133}, namespace: conformance-d133}, spec: {clusterQueue: d133-queue3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d133-queue4, labels: {batch-conformance.test/test: d133}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d133}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d133-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d133-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d133}, namespace: conformance-d133}, spec: {clusterQueue: d133-queue4}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d133]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d133, batch-conformance.test/job: d133-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d133}, annotations: {}, name: d133-job5, namespace: conformance-d133}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d133]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d133, batch-conformance.test/job: d133-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d133}, annotations: {}, name: d133-job6, namespace: conformance-d133}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d133-job5-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d133-job6-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# sets spec.cohortName to d133-cohort11 on ClusterQueue d133-queue4'
  - 'change clusterqueue.kueue.x-k8s.io d133-queue4 -p ''{"spec": {"cohortName": "d133-cohort11"}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
