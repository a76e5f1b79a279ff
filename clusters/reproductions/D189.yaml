# Written by `make reproductions`.
test: provisioning.merge/job/none/met
message: "each pod set must name the request\n  ['first'] do"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
steps:
  namespace: conformance-d189
  selector: batch-conformance.test/test=d189
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 16
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d189, labels: {batch-conformance.test/test: d189}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ProvisioningRequestConfig, metadata: {name: d189-check1, labels: {batch-conformance.test/test: d189}}, spec: {provisioningClassName: played.batch-conformance.test, podSetMergePolicy: IdenticalPodTemplates}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: d189-check1, labels: {batch-conformance.test/test: d189}}, spec: {controllerName: kueue.x-k8s.io/provisioning-request, parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: d189-check1}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d189-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d189-node-0, batch-conformance.test/flavor: d189-flavor2, batch-conformance.test/test: d189}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d189-flavor2, labels: {batch-conformance.test/test: d189}}, spec: {nodeLabels: {batch-conformance.test/flavor: d189-flavor2}}}
    - {apiVersion: v1, kind: Node, metadata: {name: d189-node-1, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d189-node-1, batch-conformance.test/flavor: d189-flavor3, batch-conformance.test/test: d189}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d189-flavor3, labels: {batch-conformance.test/test: d189}}, spec: {nodeLabels: {batch-conformance.test/flavor: d189-flavor3}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d189-queue4, labels: {batch-conformance.test/test: d189}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d189}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d189-flavor2, resources: [{name: cpu, nominalQuota: 20m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}, {name: d189-flavor3, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], admissionChecksStrategy: {admissionChecks: [{name: d189-check1}]}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue4, labels: {batch-conformance.test/test: d189}, namespace: conformance-d189}, spec: {clusterQueue: d189-queue4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: d189-workload6, labels: {batch-conformance.test/test: d189}, namespace: conformance-d189}, spec: {queueName: queue4, podSets: [{count: 1, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d189]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d189, batch-conformance.test/job: d189-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, name: first}, {count: 1, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d189]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d189, batch-conformance.test/job: d189-job5, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}, name: second}]}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io d189-workload6 QuotaReserved=True
  - settle
  - '# answers Provisioned for ProvisioningRequest d189-workload6-d189-check1-1'
  - 'change provisioningrequest.autoscaling.x-k8s.io d189-workload6-d189-check1-1 --subresource=status -p ''{"status": {"conditions": [{"type": "Provisioned", "status": "True", "reason": "Provisioned", "message": "the test''"''"''s answer", "lastTransitionTime": "''"$(ago 0)"''"}]}}'''
