# Written by `make reproductions`.
test: topology.slices/jobset/none/across-jobs
message: "expected: every Pod is released\nobserved: JobSet t293b7fac-job4\n          Workload jobset-t293b7fac-job4-22edc [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Job t293b7fac-job4-driver-0 [suspend: true, Suspended=True (JobSuspended)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  jobset: v0.12.0
options:
- --job=jobset
- --gang-scheduler=none
steps:
  namespace: conformance-d64
  selector: batch-conformance.test/test=d64
  watched: workload.kueue.x-k8s.io,jobset.jobset.x-k8s.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d64, labels: {batch-conformance.test/test: d64}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d64-topology1, labels: {batch-conformance.test/test: d64}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d64-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d64-node-0, batch-conformance.test/flavor: d64-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d64}}, status: {capacity: {cpu: 30m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 30m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d64-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d64-node-1, batch-conformance.test/flavor: d64-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d64}}, status: {capacity: {cpu: 30m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 30m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d64-flavor2, labels: {batch-conformance.test/test: d64}}, spec: {nodeLabels: {batch-conformance.test/flavor: d64-topology1}, topologyName: d64-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d64-queue3, labels: {batch-conformance.test/test: d64}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d64}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d64-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d64}, namespace: conformance-d64}, spec: {clusterQueue: d64-queue3}}
    - {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {suspend: false, replicatedJobs: [{name: driver, replicas: 1, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d64]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d64, batch-conformance.test/job: d64-job4, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}}}, {name: workers, replicas: 4, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d64]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d64, batch-conformance.test/job: d64-job4, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-slice-required-topology: kubernetes.io/hostname, kueue.x-k8s.io/podset-slice-size: '2'}}}}}}]}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d64}, annotations: {}, name: d64-job4, namespace: conformance-d64}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
