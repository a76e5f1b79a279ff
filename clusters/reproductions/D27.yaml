# Written by `make reproductions`.
test: adapter.no-idle-pods/tfjob/none/default
message: "expected: no Pod of the finished job runs\nobserved: TFJob t655e2853-job3 [Running=False (TFJobRunning), Succeeded=True (TFJobSucceeded)]\n          Workload tfjob-t655e2853-job3-270d7 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), Finished=True (Succeeded)]\n          Pod t655e2853-job3-chief-0 [Succeeded, on t655e2853-node-0]\n          Pod t655e2853-job3-worker-0 [Running, on t655e2853-node-0]\n          Pod t655e2853-job3-worker-1 [Running, on t655e2853-node-0]"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
options:
- --job=tfjob
- --gang-scheduler=none
steps:
  namespace: conformance-d27
  selector: batch-conformance.test/test=d27
  watched: workload.kueue.x-k8s.io,tfjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d27, labels: {batch-conformance.test/test: d27}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d27-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d27-node-0, batch-conformance.test/flavor: d27-flavor2, batch-conformance.test/test: d27}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d27-flavor2, labels: {batch-conformance.test/test: d27}}, spec: {nodeLabels: {batch-conformance.test/flavor: d27-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d27-queue1, labels: {batch-conformance.test/test: d27}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d27}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d27-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d27}, namespace: conformance-d27}, spec: {clusterQueue: d27-queue1}}
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d27]}]}]}}}, tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d27, batch-conformance.test/job: d27-job3, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d27]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d27, batch-conformance.test/job: d27-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d27}, annotations: {}, name: d27-job3, namespace: conformance-d27}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists tfjob.kubeflow.org d27-job3 Running=True
  - await exists workload.kueue.x-k8s.io 'tfjob-d27-job3-[^-]*' Admitted=True
  - await pods_have_started 3
  - settle
  - '# makes Pod d27-job3-chief-0 succeeded'
  - 'change pod d27-job3-chief-0 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "succeeded"}}}'''
