# Written by `make reproductions`.
test: topology.two-flavors/job/none
message: "expected: its Workload has QuotaReserved=False\nobserved: Job tc924facb-job6 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-tc924facb-job6-9b733 [PodsReady=False (WaitForStart)]\n          no Pod"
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
  namespace: conformance-d65
  selector: batch-conformance.test/test=d65
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d65, labels: {batch-conformance.test/test: d65}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d65-topology1, labels: {batch-conformance.test/test: d65}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d65-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d65-node-0, batch-conformance.test/flavor: d65-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d65}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d65-flavor2, labels: {batch-conformance.test/test: d65}}, spec: {nodeLabels: {batch-conformance.test/flavor: d65-topology1}, topologyName: d65-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d65-topology3, labels: {batch-conformance.test/test: d65}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d65-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d65-node-1, batch-conformance.test/flavor: d65-topology3, batch-conformance.test/rack: a, batch-conformance.test/test: d65}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d65-flavor4, labels: {batch-conformance.test/test: d65}}, spec: {nodeLabels: {batch-conformance.test/flavor: d65-topology3}, topologyName: d65-topology3}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d65-queue5, labels: {batch-conformance.test/test: d65}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d65}}, resourceGroups: [{coveredResources: [cpu, batch-conformance.test/accelerator], flavors: [{name: d65-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}, {coveredResources: [memory], flavors: [{name: d65-flavor4, resources: [{name: memory, nominalQuota: '1099511627776'}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d65}, namespace: conformance-d65}, spec: {clusterQueue: d65-queue5}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d65]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d65, batch-conformance.test/job: d65-job6, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d65}, annotations: {}, name: d65-job6, namespace: conformance-d65}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - settle
  - create manifests/004.yaml
