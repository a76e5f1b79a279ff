# Written by `make reproductions`.
test: multikueue.reclaimed/job/none
message: "no more Pods must run than have quota\n  3 do"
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
  namespace: conformance-d166
  selector: batch-conformance.test/test=d166
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d166, labels: {batch-conformance.test/test: d166}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueCluster, metadata: {name: d166-worker1, labels: {batch-conformance.test/test: d166}}, spec: {clusterSource: {kubeConfig: {locationType: Secret, location: d166-worker1}}}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: d166-worker1, labels: {batch-conformance.test/test: d166}}, spec: {clusters: [d166-worker1]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d166-worker1, labels: {batch-conformance.test/test: d166}}, spec: {controllerName: kueue.x-k8s.io/multikueue, parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: d166-worker1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d166-flavor2, labels: {batch-conformance.test/test: d166}}, spec: {nodeLabels: {}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d166-shared, labels: {batch-conformance.test/test: d166}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d166}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d166-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d166-worker1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d166}, namespace: conformance-d166}, spec: {clusterQueue: d166-shared}}
    manifests/004.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d166-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d166-node-0, batch-conformance.test/test: d166}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 3, completions: 3, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d166]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d166, batch-conformance.test/job: d166-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: shared, batch-conformance.test/test: d166}, annotations: {}, name: d166-job4, namespace: conformance-d166}}
    manifests-worker1/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d166, labels: {batch-conformance.test/test: d166}}}
    manifests-worker1/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d166-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d166-node-0, batch-conformance.test/flavor: d166-flavor2, batch-conformance.test/test: d166}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d166-flavor2, labels: {batch-conformance.test/test: d166}}, spec: {nodeLabels: {batch-conformance.test/flavor: d166-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d166-shared, labels: {batch-conformance.test/test: d166}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d166}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d166-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: shared, labels: {batch-conformance.test/test: d166}, namespace: conformance-d166}, spec: {clusterQueue: d166-shared}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - use worker1
  - create manifests-worker1/001.yaml
  - renew_leases
  - play_kubelets
  - use main
  - connect d166-worker1 worker1
  - create manifests/002.yaml
  - use worker1
  - create manifests-worker1/002.yaml
  - use main
  - create manifests/003.yaml
  - await exists localqueue.kueue.x-k8s.io shared Active=True
  - await exists multikueuecluster.kueue.x-k8s.io d166-worker1 Active=True
  - settle
  - create manifests/004.yaml
  - await exists workload.kueue.x-k8s.io 'job-d166-job4-[^-]*' Admitted=True
  - settle
  - use worker1
  - await exists workload.kueue.x-k8s.io 'job-d166-job4-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - pod1_on_worker1=$(pick pod 'd166-job4-0-.*' deletedAt= phase=Running) || exit 2
  - '# makes Pod d166-job4-0-g6257 succeeded'
  - 'change pod "$pod1_on_worker1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
  - await pods_have_started 2
  - settle
  - use main
  - settle
  - '# holds and drains ClusterQueue d166-shared'
  - 'change clusterqueue.kueue.x-k8s.io d166-shared -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
  - await exists workload.kueue.x-k8s.io 'job-d166-job4-[^-]*' Evicted=True
  - settle
  - '# releases ClusterQueue d166-shared'
  - 'change clusterqueue.kueue.x-k8s.io d166-shared -p ''{"spec": {"stopPolicy": "None"}}'''
  workers:
  - worker1
