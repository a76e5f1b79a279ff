# Written by `make reproductions`.
test: quota.freed-without-local-queue/job/none/deleted
message: "expected: its Workload is admitted\nobserved: Job t2b94cc81-job4 [Suspended=False (JobResumed), SuccessCriteriaMet=True (CompletionsReached), Complete=True (CompletionsReached)]\n          Workload job-t2b94cc81-job4-de166 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), Finished=True (Succeeded)]\n          Pod t2b94cc81-job4-0-p4x6c [Succeeded, on t2b94cc81-node-0]\n          Pod t2b94cc81-job4-1-pftjw [Succeeded, on t2b94cc81-node-0]\n          Job t2b94cc81-job5 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t2b94cc81-job5-52751 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t2b94cc81-flavor2, 20m more needed]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d138
  selector: batch-conformance.test/test=d138
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d138, labels: {batch-conformance.test/test: d138}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d138-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d138-node-0, batch-conformance.test/flavor: d138-flavor2, batch-conformance.test/test: d138}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d138-flavor2, labels: {batch-conformance.test/test: d138}}, spec: {nodeLabels: {batch-conformance.test/flavor: d138-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d138-queue1, labels: {batch-conformance.test/test: d138}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d138}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d138-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d138}, namespace: conformance-d138}, spec: {clusterQueue: d138-queue1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: d138-queue3, labels: {batch-conformance.test/test: d138}, namespace: conformance-d138}, spec: {clusterQueue: d138-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d138]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d138, batch-conformance.test/job: d138-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: d138-queue3, batch-conformance.test/test: d138}, annotations: {}, name: d138-job4, namespace: conformance-d138}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d138]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d138, batch-conformance.test/job: d138-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d138}, annotations: {}, name: d138-job5, namespace: conformance-d138}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io d138-queue3 Active=True
  - await exists localqueue.kueue.x-k8s.io queue1 Active=True
  - await exists workload.kueue.x-k8s.io 'job-d138-job4-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d138-job5-[^-]*' QuotaReserved=False
  - settle
  - '# deletes LocalQueue d138-queue3'
  - remove localqueue.kueue.x-k8s.io d138-queue3 --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
  - await not exists localqueue.kueue.x-k8s.io d138-queue3
  - settle
  - pod1=$(pick pod 'd138-job4-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d138-job4-0-p4x6c succeeded'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - pod2=$(pick pod 'd138-job4-1-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d138-job4-1-pftjw succeeded'
  - 'change pod "$pod2" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - await exists job.batch d138-job4 Complete=True
  - await exists workload.kueue.x-k8s.io 'job-d138-job4-[^-]*' Finished=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
