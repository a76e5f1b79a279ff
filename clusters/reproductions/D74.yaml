# Written by `make reproductions`.
test: adapter.active/raycluster/none/only-first-pod-set
message: the quota must be kept while the job reports 1 active Pods
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
  kuberay: v1.6.2
options:
- --job=raycluster
- --gang-scheduler=none
steps:
  namespace: conformance-d74
  selector: batch-conformance.test/test=d74
  watched: workload.kueue.x-k8s.io,raycluster.ray.io,pod
  patience: 18
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d74, labels: {batch-conformance.test/test: d74}}}
    manifests/002.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d74-priority1, labels: {batch-conformance.test/test: d74}}, value: 1}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: d74-priority2, labels: {batch-conformance.test/test: d74}}, value: 2}
    - {apiVersion: v1, kind: Node, metadata: {name: d74-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d74-node-0, batch-conformance.test/flavor: d74-flavor4, batch-conformance.test/test: d74}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d74-flavor4, labels: {batch-conformance.test/test: d74}}, spec: {nodeLabels: {batch-conformance.test/flavor: d74-flavor4}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d74-queue3, labels: {batch-conformance.test/test: d74}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d74}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d74-flavor4, resources: [{name: cpu, nominalQuota: 100000m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}]}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d74}, namespace: conformance-d74}, spec: {clusterQueue: d74-queue3}}
    - {apiVersion: ray.io/v1, kind: RayCluster, spec: {suspend: false, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: head, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d74]}]}]}}}, tolerations: [{key: batch-conformance.test/head, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d74, batch-conformance.test/job: d74-job5, batch-conformance.test/pod-set: head}, annotations: {batch-conformance.test/state: pending}}}}, workerGroupSpecs: [{groupName: workers, replicas: 2, numOfHosts: 1, rayStartParams: {}, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d74]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d74, batch-conformance.test/job: d74-job5, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: pending}}}}]}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, kueue.x-k8s.io/priority-class: d74-priority1, batch-conformance.test/test: d74}, annotations: {}, name: d74-job5, namespace: conformance-d74}}
    manifests/003.yaml:
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: d74-pinned-pods}, spec: {matchConstraints: {objectSelector: {matchLabels: {batch-conformance.test/pinned: 'true'}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}, validations: [{expression: 'false', message: the test has pinned this Pod, reason: Forbidden}]}}
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: d74-pinned-pods}, spec: {policyName: d74-pinned-pods, validationActions: [Deny]}}
    manifests/004.yaml:
    - {apiVersion: ray.io/v1, kind: RayCluster, spec: {suspend: false, headGroupSpec: {rayStartParams: {}, template: {spec: {containers: [{name: head, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi}, limits: {}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d74]}]}]}}}, tolerations: [{key: batch-conformance.test/head, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d74, batch-conformance.test/job: d74-job6, batch-conformance.test/pod-set: head}, annotations: {batch-conformance.test/state: ready}}}}, workerGroupSpecs: [{groupName: workers, replicas: 2, numOfHosts: 1, rayStartParams: {}, template: {spec: {containers: [{name: worker, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 24Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d74]}]}]}}}, tolerations: [{key: batch-conformance.test/workers, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d74, batch-conformance.test/job: d74-job6, batch-conformance.test/pod-set: workers}, annotations: {batch-conformance.test/state: ready}}}}]}, metadata: {labels: {batch-conformance.test/test: d74}, annotations: {}, name: d74-job6, namespace: conformance-d74}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists workload.kueue.x-k8s.io 'raycluster-d74-job5-[^-]*' Admitted=True
  - settle
  - pod1=$(pick pod 'd74-job5-head-.*' deletedAt= phase=Pending) || exit 2
  - '# makes Pod d74-job5-head-pb8tr ready'
  - 'change pod "$pod1" -p ''{"metadata": {"annotations": {"batch-conformance.test/state": "ready"}}}'''
  - await pods_have_started 1
  - settle
  - create manifests/003.yaml
  - 'sleep 2  # until the API server enforces the policy'
  - '# pins Pod d74-job5-head-pb8tr'
  - 'change pod "$pod1" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - pod2=$(pick pod 'd74-job5-workers-worker-.*' deletedAt= phase=Pending) || exit 2
  - '# pins Pod d74-job5-workers-worker-wghht'
  - 'change pod "$pod2" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - pod3=$(pick pod 'd74-job5-workers-worker-.*' deletedAt= phase=Pending) || exit 2
  - '# pins Pod d74-job5-workers-worker-xsl9r'
  - 'change pod "$pod3" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - '# holds and drains ClusterQueue d74-queue3'
  - 'change clusterqueue.kueue.x-k8s.io d74-queue3 -p ''{"spec": {"stopPolicy": "HoldAndDrain"}}'''
  - await exists workload.kueue.x-k8s.io 'raycluster-d74-job5-[^-]*' Evicted=True
  - settle
  - create manifests/004.yaml
  - await pods_have_started 3
  - settle
  - '# suspends RayCluster d74-job6'
  - 'change raycluster.ray.io d74-job6 -p ''{"spec": {"suspend": true}}'''
  - await pods_have_started 1
  - settle
  - '# sets metadata.labels."kueue.x-k8s.io/priority-class" to d74-priority2 on RayCluster d74-job5'
  - 'change raycluster.ray.io d74-job5 -p ''{"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "d74-priority2"}}}'''
