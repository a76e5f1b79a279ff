# Written by `make reproductions`.
test: quota.other-flavor/jobset/none
message: Pod t0ffb2a58-job4-driver-0-0-vckxf must not keep the first flavor's toleration
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  jobset: v0.12.0
alsoSeenOn:
- 08dfbdfd682714a9ab929633eca8dc95315187e7
options:
- --job=jobset
- --gang-scheduler=none
steps:
  namespace: conformance-d10
  selector: batch-conformance.test/test=d10
  watched: workload.kueue.x-k8s.io,jobset.jobset.x-k8s.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d10, labels: {batch-conformance.test/test: d10}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d10-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d10-node-0, batch-conformance.test/flavor: d10-flavor1, batch-conformance.test/test: d10}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d10-flavor1, labels: {batch-conformance.test/test: d10}}, spec: {nodeLabels: {batch-conformance.test/flavor: d10-flavor1, kubernetes.io/os: linux}, tolerations: [{key: example.com/first, operator: Exists}]}}
    - {apiVersion: v1, kind: Node, metadata: {name: d10-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d10-node-1, batch-conformance.test/flavor: d10-flavor2, batch-conformance.test/test: d10}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d10-flavor2, labels: {batch-conformance.test/test: d10}}, spec: {nodeLabels: {batch-conformance.test/flavor: d10-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d10-queue3, labels: {batch-conformance.test/test: d10}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d10}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d10-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d10}, namespace: conformance-d10}, spec: {clusterQueue: d10-queue3}}
    - {apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {suspend: false, replicatedJobs: [{name: driver, replicas: 1, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d10]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d10, batch-conformance.test/job: d10-job4, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}}}, {name: workers, replicas: 2, template: {spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d10]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d10, batch-conformance.test/job: d10-job4, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}}}]}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d10}, annotations: {}, name: d10-job4, namespace: conformance-d10}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'jobset-d10-job4-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - '# holds and drains ClusterQueue d10-queue3'
  - 'change clusterqueue.kueue.x-k8s.io d10-queue3 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
  - await exists workload.kueue.x-k8s.io 'jobset-d10-job4-[^-]*' Evicted=True
  - settle
  - '# gives 10000 Pods of d10-flavor2 to ClusterQueue d10-queue3'
  - 'change clusterqueue.kueue.x-k8s.io d10-queue3 -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d10-flavor2", "resources": [{"name": "cpu", "nominalQuota": "100000m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}], "stopPolicy": "None"}}'''
