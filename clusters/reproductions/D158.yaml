# Written by `make reproductions`.
test: topology.replace-beside-a-waiter/job/none
message: "expected: the spare node takes the place of the lost one\nobserved: Job tf1d7d42b-job4 [Suspended=False (JobResumed)]\n          Workload job-tf1d7d42b-job4-8c416 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Pod tf1d7d42b-job4-0-d5zn8 [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod tf1d7d42b-job4-1-8m7cl [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Job tf1d7d42b-job5 [suspend: true, Suspended=True (JobSuspended)]\n          Workload job-tf1d7d42b-job5-7fe45 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor tf1d7d42b-flavor2, 20m more needed]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d158
  selector: batch-conformance.test/test=d158
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d158, labels: {batch-conformance.test/test: d158}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Topology, metadata: {name: d158-topology1, labels: {batch-conformance.test/test: d158}}, spec: {levels: [{nodeLabel: batch-conformance.test/rack}, {nodeLabel: kubernetes.io/hostname}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d158-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d158-node-0, batch-conformance.test/flavor: d158-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d158}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: v1, kind: Node, metadata: {name: d158-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d158-node-1, batch-conformance.test/flavor: d158-topology1, batch-conformance.test/rack: a, batch-conformance.test/test: d158}}, status: {capacity: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: 20m, memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d158-flavor2, labels: {batch-conformance.test/test: d158}}, spec: {nodeLabels: {batch-conformance.test/flavor: d158-topology1}, topologyName: d158-topology1}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d158-queue3, labels: {batch-conformance.test/test: d158}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d158}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d158-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], queueingStrategy: StrictFIFO}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d158}, namespace: conformance-d158}, spec: {clusterQueue: d158-queue3}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d158]}]}]}}}, schedulingGates: [{name: example.com/never}], tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d158, batch-conformance.test/job: d158-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: batch-conformance.test/rack}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d158}, annotations: {}, name: d158-job4, namespace: conformance-d158}}
    manifests/004.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d158]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d158, batch-conformance.test/job: d158-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d158}, annotations: {}, name: d158-job5, namespace: conformance-d158}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - settle
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d158-job4-[^-]*' Admitted=True
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d158-job5-[^-]*' QuotaReserved=False
  - settle
  - '# deletes Node d158-node-0'
  - remove node d158-node-0 --cascade=background
