# Written by `make reproductions`.
test: adapter.restore-keeps-early-edits/job/none
message: the stopped job must keep the label that the user added
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d194
  selector: batch-conformance.test/test=d194
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d194, labels: {batch-conformance.test/test: d194}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d194-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d194-node-0, batch-conformance.test/flavor: d194-flavor2, batch-conformance.test/test: d194}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d194-flavor2, labels: {batch-conformance.test/test: d194}}, spec: {nodeLabels: {batch-conformance.test/flavor: d194-flavor2}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d194-queue1, labels: {batch-conformance.test/test: d194}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d194}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d194-flavor2, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], stopPolicy: Hold}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue1, labels: {batch-conformance.test/test: d194}, namespace: conformance-d194}, spec: {clusterQueue: d194-queue1}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d194]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d194, batch-conformance.test/job: d194-job3, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue1, batch-conformance.test/test: d194}, annotations: {}, name: d194-job3, namespace: conformance-d194}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'job-d194-job3-[^-]*' QuotaReserved=False
  - settle
  - '# sets spec.template.metadata.labels.mine to added on Job d194-job3'
  - 'change job.batch d194-job3 -p ''{"spec": {"template": {"metadata": {"labels": {"mine": "added"}}}}}'''
  - 'sleep 2  # Kueue gathers its retries for a second'
  - settle
  - '# releases ClusterQueue d194-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d194-queue1 -p ''{"spec": {"stopPolicy": "None"}}'''
  - await exists workload.kueue.x-k8s.io 'job-d194-job3-[^-]*' Admitted=True
  - await pods_have_started 2
  - settle
  - '# holds and drains ClusterQueue d194-queue1'
  - 'change clusterqueue.kueue.x-k8s.io d194-queue1 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
