# Written by `make reproductions`.
test: gang.min-resources/lws/volcano/limits
message: 'minResources must have cpu: 60m, not None'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  lws: v0.8.0
options:
- --job=lws
- --gang-scheduler=volcano
steps:
  namespace: conformance-d97
  selector: batch-conformance.test/test=d97
  watched: workload.kueue.x-k8s.io,leaderworkerset.leaderworkerset.x-k8s.io,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d97, labels: {batch-conformance.test/test: d97}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d97-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d97-node-0, batch-conformance.test/test: d97}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, spec: {replicas: 1, leaderWorkerTemplate: {size: 3, leaderTemplate: {spec: {containers: [{name: leader, image: batch-conformance.test/workload, resources: {limits: {cpu: 20m}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d97]}]}]}}}, schedulerName: volcano, tolerations: [{key: batch-conformance.test/leader, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d97, batch-conformance.test/job: d97-job1, batch-conformance.test/pod-set: leader}, annotations: {batch-conformance.test/state: ready}}}, workerTemplate: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {limits: {cpu: 20m}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d97]}]}]}}}, schedulerName: volcano, tolerations: [{key: batch-conformance.test/worker, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d97, batch-conformance.test/job: d97-job1, batch-conformance.test/pod-set: worker}, annotations: {batch-conformance.test/state: ready}}}}}, metadata: {labels: {batch-conformance.test/test: d97}, annotations: {}, name: d97-job1, namespace: conformance-d97}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
