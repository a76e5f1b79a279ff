# Written by `make reproductions`.
test: topology.other-pod-leaves/job/none
message: "expected: its Workload is admitted\nobserved: Job t4913cd29-job7 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-t4913cd29-job7-57695 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: topology \"t4913cd29-topology1\" allows to fit only 1 out of 2 pod(s)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d188
  selector: batch-conformance.test/test=d188
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d188, labels: {batch-conformance.test/test: d188}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d188-topology1, labels: {batch-conformance.test/test: d188}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d188-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d188-node-0, batch-conformance.test/flavor: d188-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d188}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d188-flavor2, labels: {batch-conformance.test/test: d188}}, spec: {nodeLabels: {batch-conformance.test/flavor: d188-topology1}, topologyName: d188-topology1}}
    - {apiVersion: v1, kind: Pod, metadata: {name: other, labels: {batch-conformance.test/job: other, batch-conformance.test/test: d188}, namespace: conformance-d188}, spec: {nodeName: d188-node-0, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}}}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d188-queue3, labels: {batch-conformance.test/test: d188}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d188}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d188-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d188}, namespace: conformance-d188}, spec: {clusterQueue: d188-queue3}}
    manifests/004.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d188]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d188, batch-conformance.test/job: d188-job7, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d188}, annotations: {}, name: d188-job7, namespace: conformance-d188}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - await pods_have_started 1
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d188-job7-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes Pod other'
  - remove pod other --cascade=background
