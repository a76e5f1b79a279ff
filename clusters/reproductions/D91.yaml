# Written by `make reproductions`.
test: native-gang.partly-admitted/deployment/native/no-idle-quota
message: "expected: the replicas of a gang that cannot start hold no quota\nobserved: Deployment t5b88b016-job3 [Available=False (MinimumReplicasUnavailable), Progressing=True (ReplicaSetUpdated)]\n          Workload pod-t5b88b016-job3-5df4f65cdb-9mbgp-19520 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Workload pod-t5b88b016-job3-5df4f65cdb-xlvzn-b802b [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]\n          Workload pod-t5b88b016-job3-5df4f65cdb-lwg5q-e6488 [QuotaReserved=False (Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu in flavor t5b88b016-flavor2, 10m more needed]\n          Pod t5b88b016-job3-5df4f65cdb-9mbgp [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod t5b88b016-job3-5df4f65cdb-xlvzn [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]\n          Pod t5b88b016-job3-5df4f65cdb-lwg5q [Pending, unbound, Scheduling is blocked due to non-empty scheduling gates]"
versions:
  etcd: v3.6.17
  kubernetes: v1.37.2
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=deployment
- --gang-scheduler=native
steps:
  namespace: conformance-d91
  selector: batch-conformance.test/test=d91
  watched: workload.kueue.x-k8s.io,deployment.apps,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d91, labels: {batch-conformance.test/test: d91}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d91-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d91-node-0, batch-conformance.test/flavor: d91-flavor2, batch-conformance.test/test: d91}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d91-flavor2, labels: {batch-conformance.test/test: d91}}, spec: {nodeLabels: {batch-conformance.test/flavor: d91-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d91-queue1, labels: {batch-conformance.test/test: d91}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d91}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d91-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d91}, namespace: conformance-d91}, spec: {clusterQueue: d91-queue1}}
    - {apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, metadata: {name: d91-job3, labels: {batch-conformance.test/test: d91}, namespace: conformance-d91}, spec: {schedulingPolicy: {gang: {minCount: 3}}}}
    - {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3, template: {spec: {containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d91]}]}]}}}, schedulingGroup: {podGroupName: d91-job3}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d91, batch-conformance.test/job: d91-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, selector: {matchLabels: {batch-conformance.test/job: d91-job3}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d91}, annotations: {}, name: d91-job3, namespace: conformance-d91}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'pod-d91-job3-[^-]*-[^-]*-[^-]*' Admitted=True
  - await exists workload.kueue.x-k8s.io 'pod-d91-job3-[^-]*-[^-]*-[^-]*' QuotaReserved=False
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
