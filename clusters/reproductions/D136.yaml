# Written by `make reproductions`.
test: quota.fair-one-victim/job/none
message: "one job must be preempted\n  2 were"
versions:
  etcd: v3.6.17
  kubernetes: v1.34.3
  kwok: v0.8.0
  kueue: v0.17.8
options:
- --job=job
- --gang-scheduler=none
config:
  fairSharing:
    preemptionStrategies:
    - LessThanOrEqualToFinalShare
    - LessThanInitialShare
steps:
  namespace: conformance-d136
  selector: batch-conformance.test/test=d136
  watched: workload.kueue.x-k8s.io,job.batch,pod
  patience: 17
  manifests:
    manifests/001.yaml:
    - {apiVersion: v1, kind: Namespace, metadata: {name: conformance-d136, labels: {batch-conformance.test/test: d136}}}
    manifests/002.yaml:
    - {apiVersion: v1, kind: Node, metadata: {name: d136-node-0, labels: {kubernetes.io/os: linux, kubernetes.io/hostname: d136-node-0, batch-conformance.test/flavor: d136-flavor1, batch-conformance.test/test: d136}}, status: {capacity: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, allocatable: {cpu: '64', memory: 256Gi, pods: '1000', batch-conformance.test/accelerator: '2000'}, conditions: [{type: Ready, status: 'True'}]}, spec: {taints: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: d136-flavor1, labels: {batch-conformance.test/test: d136}}, spec: {nodeLabels: {batch-conformance.test/flavor: d136-flavor1}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d136-cohort2, labels: {batch-conformance.test/test: d136}}, spec: {resourceGroups: []}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d136-queue3, labels: {batch-conformance.test/test: d136}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d136}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d136-flavor1, resources: [{name: cpu, nominalQuota: 40m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d136-cohort2, preemption: {reclaimWithinCohort: Any}}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue3, labels: {batch-conformance.test/test: d136}, namespace: conformance-d136}, spec: {clusterQueue: d136-queue3}}
    manifests/003.yaml:
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d136-cohort4, labels: {batch-conformance.test/test: d136}}, spec: {resourceGroups: [], parentName: d136-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d136-queue5, labels: {batch-conformance.test/test: d136}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d136}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d136-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d136-cohort4}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue5, labels: {batch-conformance.test/test: d136}, namespace: conformance-d136}, spec: {clusterQueue: d136-queue5}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: d136-cohort6, labels: {batch-conformance.test/test: d136}}, spec: {resourceGroups: [], parentName: d136-cohort2}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: d136-queue7, labels: {batch-conformance.test/test: d136}}, spec: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: conformance-d136}}, resourceGroups: [{coveredResources: [cpu, memory, batch-conformance.test/accelerator], flavors: [{name: d136-flavor1, resources: [{name: cpu, nominalQuota: 0m}, {name: memory, nominalQuota: 1Pi}, {name: batch-conformance.test/accelerator, nominalQuota: 1M}]}]}], cohortName: d136-cohort6}}
    - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue7, labels: {batch-conformance.test/test: d136}, namespace: conformance-d136}, spec: {clusterQueue: d136-queue7}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d136]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d136, batch-conformance.test/job: d136-job8, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue5, batch-conformance.test/test: d136}, annotations: {}, name: d136-job8, namespace: conformance-d136}}
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d136]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d136, batch-conformance.test/job: d136-job9, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue7, batch-conformance.test/test: d136}, annotations: {}, name: d136-job9, namespace: conformance-d136}}
    manifests/004.yaml:
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: d136-pinned-pods}, spec: {matchConstraints: {objectSelector: {matchLabels: {batch-conformance.test/pinned: 'true'}}, resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods]}]}, validations: [{expression: 'false', message: the test has pinned this Pod, reason: Forbidden}]}}
    - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: d136-pinned-pods}, spec: {policyName: d136-pinned-pods, validationActions: [Deny]}}
    manifests/005.yaml:
    - {apiVersion: batch/v1, kind: Job, spec: {suspend: false, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: main, image: batch-conformance.test/workload, resources: {requests: {cpu: 10m, memory: 16Mi, batch-conformance.test/accelerator: '2'}, limits: {batch-conformance.test/accelerator: '2'}}}], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: batch-conformance.test/test, operator: In, values: [d136]}]}]}}}, tolerations: [{key: batch-conformance.test/main, operator: Exists}]}, metadata: {labels: {batch-conformance.test/test: d136, batch-conformance.test/job: d136-job10, batch-conformance.test/pod-set: main}, annotations: {batch-conformance.test/state: ready}}}}, metadata: {labels: {kueue.x-k8s.io/queue-name: queue3, batch-conformance.test/test: d136}, annotations: {}, name: d136-job10, namespace: conformance-d136}}
  commands:
  - create manifests/001.yaml
  - renew_leases
  - play_kubelets
  - create manifests/002.yaml
  - await exists localqueue.kueue.x-k8s.io queue3 Active=True
  - settle
  - create manifests/003.yaml
  - await exists localqueue.kueue.x-k8s.io queue5 Active=True
  - await exists workload.kueue.x-k8s.io 'job-d136-job8-[^-]*' Admitted=True
  - await exists workload.kueue.x-k8s.io 'job-d136-job9-[^-]*' Admitted=True
  - await pods_have_started 4
  - settle
  - create manifests/004.yaml
  - 'sleep 2  # until the API server enforces the policy'
  - pod1=$(pick pod 'd136-job8-0-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d136-job8-0-fqkph'
  - 'change pod "$pod1" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - pod2=$(pick pod 'd136-job8-1-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d136-job8-1-vjtwv'
  - 'change pod "$pod2" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - await exists localqueue.kueue.x-k8s.io queue7 Active=True
  - settle
  - pod3=$(pick pod 'd136-job9-0-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d136-job9-0-z9rl4'
  - 'change pod "$pod3" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - pod4=$(pick pod 'd136-job9-1-.*' deletedAt= phase=Running) || exit 2
  - '# pins Pod d136-job9-1-jpfbq'
  - 'change pod "$pod4" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": "true"}}}'''
  - create manifests/005.yaml
  - 'sleep 2  # Kueue gathers its retries for a second'
  - await exists workload.kueue.x-k8s.io 'job-d136-job10-[^-]*' QuotaReserved=False
  - await exists workload.kueue.x-k8s.io 'job-d136-job8-[^-]*' Evicted=True
  - await exists workload.kueue.x-k8s.io 'job-d136-job9-[^-]*' Evicted=True
  - settle
  - '# unpins Pod d136-job8-0-fqkph'
  - 'change pod "$pod1" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
  - '# unpins Pod d136-job8-1-vjtwv'
  - 'change pod "$pod2" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
  - '# unpins Pod d136-job9-0-z9rl4'
  - 'change pod "$pod3" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
  - '# unpins Pod d136-job9-1-jpfbq'
  - 'change pod "$pod4" -p ''{"metadata": {"labels": {"batch-conformance.test/pinned": null}}}'''
