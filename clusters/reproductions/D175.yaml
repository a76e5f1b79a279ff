# Written by `make reproductions`.
test: metrics.nothing-left/job/none/local-queue
message: 'expected: kueue_local_queue_status is absent

  observed: '
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  metrics:
    enableClusterQueueResources: true
  featureGates:
    VisibilityOnDemand: true
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d175
  selector: batch-conformance.test/test=d175
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d175, labels: {batch-conformance.test/test: d175}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: orphan, labels: {batch-conformance.test/test: d175}, namespace: conformance-d175}, spec: {clusterQueue: d175-absent1}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - create manifests/002.yaml
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# deletes LocalQueue orphan'
  - remove localqueue.kueue.x-k8s.io orphan --cascade=background
  - 'sleep 2  # Kueue gathers its retries for a second'
