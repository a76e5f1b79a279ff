# Written by `make reproductions`.
test: native-gang.shapes/job/native
message: "expected: the Pods of the shape fewer-completions run\nobserved: Job t47952ac2-job3 [Suspended=False (JobResumed)]\n          Workload job-t47952ac2-job3-cbdb3 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod t47952ac2-job3-0-rj5lw [Pending, unbound]\n          Pod t47952ac2-job3-1-7fmg4 [Pending, unbound]"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=native
steps:
  namespace: conformance-d89
  selector: batch-conformance.test/test=d89
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d89, labels: {batch-conformance.test/test: d89}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d89-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d89-node-0, batch-conformance.test/flavor: d89-flavor2, batch-conformance.test/test: d89}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d89-flavor2, labels: {batch-conformance.test/test: d89}}, spec: {nodeLabels: {batch-conformance.test/flavor: d89-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d89-queue1, labels: {batch-conformance.test/test: d89}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d89}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d89-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d89}, namespace: conformance-d89}, spec: {clusterQueue: d89-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d89]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d89, batch-conformance.test/job: d89-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, scheduling: {schedulingPolicy: {gang: {}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d89}, annotations: {}, name: d89-job3, namespace: conformance-d89}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
