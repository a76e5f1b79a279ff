# Written by `make reproductions`.
test: native-gang.partial/job/native/min-count
message: "expected: a gang that is admitted below its minCount does not keep the quota\nobserved: Job t27c6834b-job3 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t27c6834b-job3-633be [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=native
steps:
  namespace: conformance-d87
  selector: batch-conformance.test/test=d87
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d87, labels: {batch-conformance.test/test: d87}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d87-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d87-node-0, batch-conformance.test/flavor: d87-flavor2, batch-conformance.test/test: d87}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d87-flavor2, labels: {batch-conformance.test/test: d87}}, spec: {nodeLabels: {batch-conformance.test/flavor: d87-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d87-queue1, labels: {batch-conformance.test/test: d87}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d87}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d87-flavor2, resources: [{name: cpu, nominalQuota: 30m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d87}, namespace: conformance-d87}, spec: {clusterQueue: d87-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 4, completions: 4, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d87]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d87, batch-conformance.test/job: d87-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, scheduling: {schedulingPolicy: {gang: {minCount: 4}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d87}, annotations: {kueue.x-k8s.io/job-min-parallelism: '2'}, name: d87-job3, namespace: conformance-d87}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
