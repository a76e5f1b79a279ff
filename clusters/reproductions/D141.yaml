# Written by `make reproductions`.
test: quota.check-without-requests/job/none
message: 'expected: the job is not admitted while its check is pending

  observed: Workload job-t89b6c649-job4-74d77 [QuotaReserved=True (QuotaReserved), Admitted=True (Admitted)]'
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: ff69552e79ad21652c36caa97038382e55625cf7
options:
- --job=job
- --gang-scheduler=none
- --use=kueue=main
steps:
  namespace: conformance-d141
  selector: batch-conformance.test/test=d141
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d141, labels: {batch-conformance.test/test: d141}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d141-check1, labels: {batch-conformance.test/test: d141}}, spec: {controllerName: batch-conformance.test/test}}
    manifests/003.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d141-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d141-node-0, batch-conformance.test/flavor: d141-flavor3, batch-conformance.test/test: d141}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d141-flavor3, labels: {batch-conformance.test/test: d141}}, spec: {nodeLabels: {batch-conformance.test/flavor: d141-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d141-queue2, labels: {batch-conformance.test/test: d141}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d141}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d141-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d141-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue2, labels: {batch-conformance.test/test: d141}, namespace: conformance-d141}, spec: {clusterQueue: d141-queue2}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d141]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d141, batch-conformance.test/job: d141-job4, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue2, batch-conformance.test/test: d141}, annotations: {}, name: d141-job4, namespace: conformance-d141}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - '# activates AdmissionCheck d141-check1'
  - 'change admissioncheck.kueue.x-k8s.io d141-check1 --subresource=status -p ''{"status": {"conditions": [{"type": "Active", "status": "True", "reason": "Set", "message": "", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
  - create manifests/003.yaml
  - await exists workload.kueue.x-k8s.io 'job-d141-job4-[^-]*' Admitted=True
  - settle
  - 'sleep 2  # Kueue gathers its retries for a second'
