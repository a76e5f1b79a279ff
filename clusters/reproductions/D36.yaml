# Written by `make reproductions`.
test: quota.limit-range/job/none/widened
message: "expected: its Workload is admitted\nobserved: Job t2751af5d-job3 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t2751af5d-job3-f6898 [QuotaReserved=False (Pending): resources didn't satisfy LimitRange constraints: spec.podSets[0].template.spec.containers[0]: Invalid value: [\"cpu\"]: requests must not be below the limitRange min]\n          no Pod"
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
  namespace: conformance-d36
  selector: batch-conformance.test/test=d36
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d36, labels: {batch-conformance.test/test: d36}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d36-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d36-node-0, batch-conformance.test/flavor: d36-flavor2, batch-conformance.test/test: d36}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d36-flavor2, labels: {batch-conformance.test/test: d36}}, spec: {nodeLabels: {batch-conformance.test/flavor: d36-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d36-queue1, labels: {batch-conformance.test/test: d36}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d36}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d36-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d36}, namespace: conformance-d36}, spec: {clusterQueue: d36-queue1}}
    - {apiVersion: v1, kind: LimitRange, metadata: {name: least, labels: {batch-conformance.test/test: d36}, namespace: conformance-d36}, spec: {limits: [{type: Container, min: {cpu: 20m}}]}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d36]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d36, batch-conformance.test/job: d36-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d36}, annotations: {}, name: d36-job3, namespace: conformance-d36}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d36-job3-[^-]*' QuotaReserved=False
  - settle
  - '# releases ClusterQueue d36-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d36-queue1 -p ''{"spec": {"stopPolicy": "None"}}'''
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# sets spec.limits[0].min.cpu to 10m on LimitRange least'
  - 'change limitrange least -p ''{"spec": {"limits": [{"type": "Container", "min": {"cpu": "10m"}, "defaultRequest": {"cpu": "20m"}}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
