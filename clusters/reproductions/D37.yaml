# Written by `make reproductions`.
test: readiness.pods-ready/tfjob/none/all-but-last
message: 'expected: PodsReady is not True while a Pod is pending

  observed: Workload tfjob-t995d67be-job3-610ae [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted), PodsReady=True (Started)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  training-operator: v1.9.4
alsoSeenOn:
- ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=tfjob
- --gang-scheduler=none
config:
  waitForPodsReady:
    timeout: 3600s
    recoveryTimeout: 3600s
    blockAdmission: false
    requeuingStrategy:
      backoffLimitCount: 1
      backoffBaseSeconds: 1
  manageJobsWithoutQueueName: true
steps:
  namespace: conformance-d37
  selector: batch-conformance.test/test=d37
  watched: workload.kueue.x-k8s.io,tfjob.kubeflow.org,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d37, labels: {batch-conformance.test/test: d37}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d37-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d37-node-0, batch-conformance.test/flavor: d37-flavor2, batch-conformance.test/test: d37}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d37-flavor2, labels: {batch-conformance.test/test: d37}}, spec: {nodeLabels: {batch-conformance.test/flavor: d37-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d37-queue1, labels: {batch-conformance.test/test: d37}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d37}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d37-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d37}, namespace: conformance-d37}, spec: {clusterQueue: d37-queue1}}
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d37]}]}]}}}, tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d37, batch-conformance.test/job: d37-job3, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: pending}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d37]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d37, batch-conformance.test/job: d37-job3, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: pending}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d37}, annotations: {}, name: d37-job3, namespace: conformance-d37}}
    manifests/003.yaml:
    - {apiVersion: kubeflow.org/v1, kind: TFJob, spec: {runPolicy: {suspend: false}, tfReplicaSpecs: {Chief: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d37]}]}]}}}, tolerations: [{key: batch-conformance.test/chief, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d37, batch-conformance.test/job: d37-job4, batch-conformance.test/pod-set: chief}, annotations: {batch-conformance.test/state: ready}}}}, Worker: {replicas: 2, restartPolicy: Never, template: {spec: {containers: [{name: tensorflow, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d37]}]}]}}}, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d37, batch-conformance.test/job: d37-job4, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d37}, annotations: {}, name: d37-job4, namespace: conformance-d37}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'tfjob-d37-job3-[^-]*' Admitted=True
  - settle
  - '# makes Pod d37-job3-chief-0 ready'
  - 'change pod d37-job3-chief-0 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "ready"}}}'''
  - '# makes Pod d37-job3-worker-0 ready'
  - 'change pod d37-job3-worker-0 -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "ready"}}}'''
  - await exists tfjob.kubeflow.org d37-job3 Running=True
  - await pods_have_started 2
  - settle
  - create manifests/003.yaml
