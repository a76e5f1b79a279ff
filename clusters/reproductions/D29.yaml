# Written by `make reproductions`.
test: quota.requests/job/none/limit-and-default-request
message: the pod set main must be charged 60m of cpu, not 40m
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
alsoSeenOn:
- 8eab68778fc1b52affe165fdf5af29d1e9b4f3cb
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d29
  selector: batch-conformance.test/test=d29
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d29, labels: {batch-conformance.test/test: d29}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: LimitRange, metadata: {name: defaults, labels: {batch-conformance.test/test: d29}, namespace: conformance-d29}, spec: {limits: [{type: Container, defaultRequest: {cpu: 20m}}]}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d29-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d29-node-0, batch-conformance.test/flavor: d29-flavor5, batch-conformance.test/test: d29}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d29-flavor5, labels: {batch-conformance.test/test: d29}}, spec: {nodeLabels: {batch-conformance.test/flavor: d29-flavor5}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d29-queue4, labels: {batch-conformance.test/test: d29}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d29}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d29-flavor5, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d29}, namespace: conformance-d29}, spec: {clusterQueue: d29-queue4}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {limits: {cpu: 30m}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d29]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d29, batch-conformance.test/job: d29-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue4, batch-conformance.test/test: d29}, annotations: {}, name: d29-job6, namespace: conformance-d29}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - create manifests/003.yaml
