# Written by `make reproductions`.
test: topology.exclusive/appwrapper/none/required-preferred
message: 'expected: a template cannot ask for two kinds of topology

  observed: the API server accepted it'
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
  namespace: conformance-d86
  selector: batch-conformance.test/test=d86
  watched: workload.kueue.x-k8s.io,appwrapper.workload.codeflare.dev,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d86, labels: {batch-conformance.test/test: d86}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d86-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d86-node-0, batch-conformance.test/test: d86}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    manifests/003.yaml:
    - {apiVersion: workload.codeflare.dev/v1beta2, kind: AppWrapper, spec: {suspend: false, components: [{template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 1, completions: 1, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: driver, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d86]}]}]}}}, tolerations: [{key: batch-conformance.test/driver, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d86, batch-conformance.test/job: d86-job1, batch-conformance.test/pod-set: driver}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: example.com/rack, kueue.x-k8s.io/podset-preferred-topology: example.com/rack}}}}, metadata: {name: d86-job1-driver}}}, {template: {apiVersion: batch/v1, kind: Job, spec: {parallelism: 2, completions: 2, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d86]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d86, batch-conformance.test/job: d86-job1, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready, kueue.x-k8s.io/podset-required-topology: example.com/rack, kueue.x-k8s.io/podset-preferred-topology: example.com/rack}}}}, metadata: {name: d86-job1-workers}}}]}, metadata: {annotations: {workload.codeflare.dev.appwrapper/failureGracePeriodDuration: 0s, workload.codeflare.dev.appwrapper/retryLimit: '0'}, labels: {kueue.x-k8s.io/queue-name: q, batch-conformance.test/test: d86}, name: d86-job1, namespace: conformance-d86}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - attempt create manifests/003.yaml
