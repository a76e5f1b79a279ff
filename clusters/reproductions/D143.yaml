# Written by `make reproductions`.
test: quota.huge-amounts/job/none/request-leaves
message: "expected: the queue's usage is that of the first job\nobserved: Job tff6688db-job3 [Suspended=False (JobResumed)]\n          Workload job-tff6688db-job3-2a1ec [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), PodsReady=True (Started)]\n          Pod tff6688db-job3-0-82kn7 [Running, on tff6688db-node-0]\n          Pod tff6688db-job3-1-nxfln [Running, on tff6688db-node-0]\n          no Job\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
- --use=kueue=main
steps:
  namespace: conformance-d143
  selector: batch-conformance.test/test=d143
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d143, labels: {batch-conformance.test/test: d143}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d143-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d143-node-0, batch-conformance.test/flavor: d143-flavor1, batch-conformance.test/test: d143}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d143-flavor1, labels: {batch-conformance.test/test: d143}}, spec: {nodeLabels: {batch-conformance.test/flavor: d143-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d143-queue2, labels: {batch-conformance.test/test: d143}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d143}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d143-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: '9223372036854775807'}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d143}, namespace: conformance-d143}, spec: {clusterQueue: d143-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d143]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d143, batch-conformance.test/job: d143-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d143}, annotations: {}, name: d143-job3, namespace: conformance-d143}}
    manifests/003.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 1, completions: 1, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: '9223372036854775807', batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d143]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d143, batch-conformance.test/job: d143-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: pending}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d143}, annotations: {}, name: d143-job4, namespace: conformance-d143}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d143-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d143-job4-[^-]*' Admitted=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes Job d143-job4'
  - remove job.batch d143-job4 --cascade=background
  - await not exists job.batch d143-job4
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
