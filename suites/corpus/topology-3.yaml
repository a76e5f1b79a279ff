schemaVersion: 1
fairSharing: false
tree:
  Topology/t: {levels: [block, rack, host]}
  Node/n1: {labels: {pool: f1, block: b2, rack: r2}, allocatable: {cpu: 4, pods: 10, memory: 1000}}
  Node/n2: {labels: {pool: f1, block: b2, rack: r2}, allocatable: {cpu: 2, pods: 10, memory: 1000}}
  Node/n3: {labels: {pool: f1, block: b2, rack: r2}, allocatable: {cpu: 1, pods: 10, memory: 1000}, taints: [{key: reserved, effect: NoSchedule}]}
  Node/n4: {labels: {pool: f2, block: b1, rack: r2}, allocatable: {cpu: 3, pods: 10, memory: 1000}, taints: [{key: reserved, effect: NoSchedule}]}
  Node/n5: {labels: {pool: f2, block: b1, rack: r1}, allocatable: {cpu: 3, pods: 10, memory: 1000}}
  ResourceFlavor/f1: {nodeLabels: {pool: f1}, topologyName: t, tolerations: [{key: reserved, operator: Exists}]}
  ResourceFlavor/f2: {nodeLabels: {pool: f2}, topologyName: t}
  AdmissionCheck/k1: {}
  AdmissionCheck/k2: {}
  WorkloadPriorityClass/shared: {value: 0}
  ClusterQueue/a: {quota: {f2: {cpu: 12}, f1: {cpu: 0}}, preemption: {withinClusterQueue: LowerOrNewerEqualPriority, reclaimWithinCohort: LowerPriority}, flavorFungibility: {whenCanBorrow: MayStopSearch, whenCanPreempt: MayStopSearch}, admissionChecksStrategy: {admissionChecks: [{name: k1}, {name: k2}]}}
  LocalQueue/a: {clusterQueue: a}
  ClusterQueue/b: {quota: {f2: {cpu: 16}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 5}}, admissionChecksStrategy: {admissionChecks: [{name: k1}, {name: k2}]}}
  LocalQueue/b: {clusterQueue: b}
  Workload/w1: {queueName: a, priority: 0, podSets: [{count: 6, requests: {cpu: 1}, topologyRequest: {required: host}}], priorityClass: gone, stopsAfter: 2}
  Workload/w2: {queueName: b, priority: 0, podSets: [{count: 2, requests: {cpu: 1}, topologyRequest: {required: block}}], priorityClass: gone, stopsAfter: 1}
  Workload/w3: {queueName: a, priority: -2, podSets: [{count: 3, requests: {cpu: 1}}], priorityClass: gone}
  Workload/w4: {queueName: b, priority: -1, podSets: [{count: 4, requests: {cpu: 1}, tolerations: [{key: reserved, operator: Exists}], topologyRequest: {unconstrained: true}}], priorityClass: gone}
steps:
  - {do: remove, target: AdmissionCheck/k1}
  - {do: remove, target: Workload/w4}
  - {do: add, target: Workload/w5, set: {queueName: a, priority: 0, podSets: [{count: 1, requests: {cpu: 3}, topologyRequest: {unconstrained: true}}], priorityClass: gone}}
  - {do: add, target: AdmissionCheck/k1}
  - {do: remove, target: AdmissionCheck/k1}
  - {do: add, target: AdmissionCheck/k1}
  - {do: add, target: Workload/w6, set: {queueName: a, priority: 1, podSets: [{count: 2, requests: {cpu: 2}, tolerations: [{key: reserved, operator: Exists}], topologyRequest: {preferred: host}}], priorityClass: gone, stopsAfter: 3}}
  - {do: remove, target: Workload/w3}
  - {do: add, target: Pod/p6, set: {nodeName: n4, requests: {cpu: 1}}}
  - {do: add, target: Workload/w7, set: {queueName: a, priority: 3, podSets: [{count: 3, requests: {cpu: 1}, tolerations: [{key: reserved, operator: Exists}], topologyRequest: {required: host}}, {count: 2, requests: {cpu: 2}, name: other, topologyRequest: {required: rack}}], priorityClass: gone}}
  - {do: complete, target: Workload/w1}
  - {do: answer, target: Workload/w2, set: {check: k2, state: Retry}}
  - {do: answer, target: Workload/w2, set: {check: k1, state: Retry}}
  - {do: add, target: Workload/w8, set: {queueName: a, priority: 4, podSets: [{count: 1, requests: {cpu: 3}, tolerations: [{key: reserved, operator: Exists}], topologyRequest: {preferred: block}}], priorityClass: gone}}
  - {do: remove, target: Pod/p6}
  - {do: complete, target: Workload/w8}
  - {do: answer, target: Workload/w7, set: {check: k1, state: Ready}}
  - {do: answer, target: Workload/w7, set: {check: k2, state: Ready}}
  - {do: remove-all}
