# Written by `make reproductions`.
test: multikueue.lost/job/none/returns-to-a-waiting-job
message: "expected: its Workload is admitted\nobserved: Job t539b165d-job5 [suspend: true]\n          Workload job-t539b165d-job5-3c9c6 [QuotaReserved=True (QuotaReserved)]\n          no Pod"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  multiKueue:
    workerLostTimeout: 1s
steps:
  namespace: conformance-d201
  selector: batch-conformance.test/test=d201
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 20
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d201, labels: {batch-conformance.test/test: d201}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d201-worker1, labels: {batch-conformance.test/test: d201}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d201-worker1}}}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d201-worker2, labels: {batch-conformance.test/test: d201}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d201-worker2}}}}
    manifests/004.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d201-worker1, labels: {batch-conformance.test/test: d201}}, spec: {clusters: [d201-worker1, d201-worker2]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d201-worker1, labels: {batch-conformance.test/test: d201}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d201-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d201-flavor3, labels: {batch-conformance.test/test: d201}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d201-shared, labels: {batch-conformance.test/test: d201}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d201}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d201-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d201-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d201}, namespace: conformance-d201}, spec: {clusterQueue: d201-shared}}
    manifests/005.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d201-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d201-node-0, batch-conformance.test/test: d201}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d201]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d201, batch-conformance.test/job: d201-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d201}, annotations: {}, name: d201-job5, namespace: conformance-d201}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d201, labels: {batch-conformance.test/test: d201}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d201-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d201-node-0, batch-conformance.test/flavor: d201-flavor2, batch-conformance.test/test: d201}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d201-flavor2, labels: {batch-conformance.test/test: d201}}, spec: {nodeLabels: {batch-conformance.test/flavor: d201-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d201-shared, labels: {batch-conformance.test/test: d201}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d201}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d201-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d201}, namespace: conformance-d201}, spec: {clusterQueue: d201-shared}}
    manifests-worker2/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d201, labels: {batch-conformance.test/test: d201}}}
    manifests-worker2/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d201-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d201-node-0, batch-conformance.test/flavor: d201-flavor2, batch-conformance.test/test: d201}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d201-flavor2, labels: {batch-conformance.test/test: d201}}, spec: {nodeLabels: {batch-conformance.test/flavor: d201-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d201-shared, labels: {batch-conformance.test/test: d201}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d201}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d201-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d201}, namespace: conformance-d201}, spec: {clusterQueue: d201-shared}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - use worker1
  - create manifests-worker1/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d201-worker1 worker1
  - create manifests/002.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use worker2
  - create manifests-worker2/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d201-worker2 worker2
  - create manifests/003.yaml
  - use worker2
  - create manifests-worker2/002.yaml
  - use main
  - create manifests/004.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d201-worker1 Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d201-worker2 Active=True
  - settle
  - use worker2
  - '# gives 0 Pods of d201-flavor2 to ClusterQueue d201-shared'
  - 'change clusterqueue.kueue.x-k8s.io d201-shared -p ''{"spec": {"resourceGroups": [{"coveredResources": ["cpu", "memory", "batch-conformance.test/accelerator"], "flavors": [{"name": "d201-flavor2", "resources": [{"name": "cpu", "nominalQuota": "0m"}, {"name": "memory", "nominalQuota": "1Pi"}, {"name": "batch-conformance.test/accelerator", "nominalQuota": "1M"}]}]}]}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - use main
  - settle
  - cut_off d201-worker1
  - settle
  - create manifests/005.yaml
  - await exists workload.kueue.x-k8s.io 'job-d201-job5-[^-]*' QuotaReserved=True
  - settle
  - reconnect d201-worker1
  workers:
  - worker1
  - worker2
