# Written by `make reproductions`.
test: quota.requests/appwrapper/none/sidecar
message: the pod set t074dc1fb-job3-0 must be charged 50m of cpu, not 40m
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
  namespace: conformance-d85
  selector: batch-conformance.test/test=d85
  watched: workload.kueue.x-k8s.io,appwrapper.workload.codeflare.dev,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d85, labels: {batch-conformance.test/test: d85}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d85-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d85-node-0, batch-conformance.test/flavor: d85-flavor2, batch-conformance.test/test: d85}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d85-flavor2, labels: {batch-conformance.test/test: d85}}, spec: {nodeLabels: {batch-conformance.test/flavor: d85-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d85-queue1, labels: {batch-conformance.test/test: d85}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d85}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d85-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d85}, namespace: conformance-d85}, spec: {clusterQueue: d85-queue1}}
    - {apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, spec: {suspend: false, components: [{template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d85]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}], initContainers: [{name: extra, image: batch-conformance.test/workload, resources: {requests: {cpu: 40m}}, restartPolicy: Always}]}, metadata: {labels: {batch-conformance.test/test: d85, batch-conformance.test/job: d85-job3, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d85-job3-driver}}}, {template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d85]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}], initContainers: [{name: extra, image: batch-conformance.test/workload, resources: {requests: {cpu: 40m}}, restartPolicy: Always}]}, metadata: {labels: {batch-conformance.test/test: d85, batch-conformance.test/job: d85-job3, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {name: d85-job3-workers}}}]}, metadata: {annotations: {workload.codeflare.dev.appwrapper/failureGracePeriodDuration: 0s, workload.codeflare.dev.appwrapper/retryLimit: '0'}, labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d85}, name: d85-job3, namespace: conformance-d85}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
