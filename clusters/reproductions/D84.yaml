# Written by `make reproductions`.
test: adapter.inject/appwrapper/none/tolerations
message: Pod tb6fd1539-job3-driver-m8lpd must have each toleration once
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  appwrapper: v1.2.0
options:
- --job=appwrapper
- --gang-scheduler=none
steps:
  namespace: conformance-d84
  selector: batch-conformance.test/test=d84
  watched: workload.kueue.x-k8s.io,appwrapper.workload.codeflare.dev,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d84, labels: {batch-conformance.test/test: d84}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d84-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d84-node-0, batch-conformance.test/flavor: d84-flavor1, batch-conformance.test/test: d84}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d84-flavor1, labels: {batch-conformance.test/test: d84}}, spec: {nodeLabels: {batch-conformance.test/flavor: d84-flavor1}, tolerations: [{key: example.com/theirs, operator: Exists}, {key: example.com/shared, value: 'yes', effect: NoSchedule, operator: Equal}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d84-queue2, labels: {batch-conformance.test/test: d84}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d84}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d84-flavor1, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d84}, namespace: conformance-d84}, spec: {clusterQueue: d84-queue2}}
    - {apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, spec: {suspend: false, components: [{template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d84]}]}]}}}, tolerations: [{key: example.com/mine, operator: Exists}, {key: example.com/shared, value: 'yes', effect: NoSchedule}, {key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d84, batch-conformance.test/job: d84-job3, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d84-job3-driver}}}, {template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d84]}]}]}}}, tolerations: [{key: example.com/mine, operator: Exists}, {key: example.com/shared, value: 'yes', effect: NoSchedule}, {key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d84, batch-conformance.test/job: d84-job3, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d84-job3-workers}}}]}, metadata: {annotations: {workload.codeflare.dev.appwrapper/failureGracePeriodDuration: 0s, workload.codeflare.dev.appwrapper/retryLimit: '0'}, labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d84}, name: d84-job3, namespace: conformance-d84}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'appwrapper-d84-job3-[^-]*' QuotaReserved=False
  - settle
  - '# releases ClusterQueue d84-queue2'
  - 'change clusterqueue.kueue.x-k8s.io d84-queue2 -p ''{"spec": {"stopPolicy": "None"}}'''
