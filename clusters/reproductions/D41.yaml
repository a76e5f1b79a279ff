# Written by `make reproductions`.
test: quota.flavor-selector/job/none/key-of-another-flavor
message: "expected: its Workload is admitted\nobserved: Job t561105e4-job4 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t561105e4-job4-b98e9 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: flavor t561105e4-flavor1 doesn't match node affinity, insufficient quota for cpu in flavor t561105e4-flavor2, previously considered podsets requests (0) + current podset request (20m) > maximum capacity (0)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.0
options:
- --job=job
- --gang-scheduler=none
- --use=kueue=v0.17.0
steps:
  namespace: conformance-d41
  selector: batch-conformance.test/test=d41
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d41, labels: {batch-conformance.test/test: d41}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d41-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d41-node-0, batch-conformance.test/flavor: d41-flavor1, batch-conformance.test/test: d41}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d41-flavor1, labels: {batch-conformance.test/test: d41}}, spec: {nodeLabels: {batch-conformance.test/flavor: d41-flavor1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d41-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d41-node-1, batch-conformance.test/flavor: d41-flavor2, batch-conformance.test/test: d41}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d41-flavor2, labels: {batch-conformance.test/test: d41}}, spec: {nodeLabels: {batch-conformance.test/flavor: d41-flavor2, kubernetes.io/os: linux}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d41-queue3, labels: {batch-conformance.test/test: d41}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d41}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d41-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d41-flavor2, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d41}, namespace: conformance-d41}, spec: {clusterQueue: d41-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d41]}]}]}}}, nodeSelector: {kubernetes.io/os: linux}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d41, batch-conformance.test/job: d41-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d41}, annotations: {}, name: d41-job4, namespace: conformance-d41}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
