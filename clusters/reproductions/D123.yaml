# Written by `make reproductions`.
test: quota.pending-count/job/none/local-queue-deleted
message: "expected: the ClusterQueue counts no job\nobserved: Job ta89d4155-job3 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-ta89d4155-job3-1ae7b [QuotaReserved=False (Inadmissible): LocalQueue queue1 doesn't exist]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d123
  selector: batch-conformance.test/test=d123
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d123, labels: {batch-conformance.test/test: d123}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d123-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d123-node-0, batch-conformance.test/flavor: d123-flavor2, batch-conformance.test/test: d123}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d123-flavor2, labels: {batch-conformance.test/test: d123}}, spec: {nodeLabels: {batch-conformance.test/flavor: d123-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d123-queue1, labels: {batch-conformance.test/test: d123}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d123}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d123-flavor2, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d123}, namespace: conformance-d123}, spec: {clusterQueue: d123-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d123]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d123, batch-conformance.test/job: d123-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d123}, annotations: {}, name: d123-job3, namespace: conformance-d123}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io queue1 Active=True
  - await exists workload.kueue.x-k8s.io 'job-d123-job3-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes LocalQueue queue1'
  - remove localqueue.kueue.x-k8s.io queue1 --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
