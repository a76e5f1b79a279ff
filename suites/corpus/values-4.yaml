schemaVersion: 1
fairSharing: false
tree:
  ResourceFlavor/f1: {}
  Cohort/left: {parentName: root, quota: {f1: {cpu: {nominalQuota: 3, lendingLimit: 0}}}}
  Cohort/right: {parentName: root, quota: {f1: {cpu: 3}}, fairSharing: {weight: 2n}}
  ClusterQueue/a: {cohortName: root, quota: {f1: {cpu: 3}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}}
  LocalQueue/a: {clusterQueue: a}
  ClusterQueue/b: {cohortName: right, quota: {f1: {cpu: {nominalQuota: '0', lendingLimit: 3}}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any, borrowWithinCohort: {policy: LowerPriority}}}
  LocalQueue/b: {clusterQueue: b}
  ClusterQueue/c: {cohortName: right, quota: {f1: {cpu: {nominalQuota: '0.0001', borrowingLimit: 1, lendingLimit: 2}}}, preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: Any}}
  LocalQueue/c: {clusterQueue: c}
  LocalQueue/second: {clusterQueue: a}
  Workload/w1: {queueName: a, priority: 0, podSets: [{requests: {cpu: 1}}]}
  Workload/w2: {queueName: a, priority: 0, podSets: [{requests: {cpu: 1}}]}
  Workload/w3: {queueName: a, priority: 0, podSets: [{requests: {cpu: 1}}]}
  Workload/w4: {queueName: b, priority: 0, podSets: [{count: 2, requests: {cpu: 1}}]}
  Workload/w5: {queueName: a, priority: -1, podSets: [{count: 3, requests: {cpu: 1}}, {name: other, count: 2, requests: {cpu: 1}}]}
  Workload/w6: {queueName: b, priority: -2, podSets: [{requests: {cpu: 1}}]}
steps:
  - {do: add, target: Workload/w7, set: {queueName: b, priority: 1, podSets: [{count: 3, requests: {cpu: 1}}]}}
  - {do: change, target: ClusterQueue/a, set: {quota.f1.cpu: 5}}
  - {do: change, target: LocalQueue/b, set: {stopPolicy: HoldAndDrain}}
  - {do: add, target: Workload/w8, set: {queueName: b, priority: -2, podSets: [{count: 2, requests: {}, resources: {limits: {cpu: '1'}}}]}}
  - {do: add, target: Workload/w9, set: {queueName: second, podSets: [{requests: {}, resources: {requests: {cpu: '1'}}}]}}
  - {do: change, target: LocalQueue/b, set: {stopPolicy: None}}
  - {do: remove, target: Workload/w8}
  - {do: remove, target: Workload/w1}
  - {do: remove, target: Cohort/left}
  - {do: complete, target: Workload/w2}
  - {do: remove, target: Workload/w6}
  - {do: add, target: Workload/w10, set: {queueName: second, priority: 3, podSets: [{requests: {}, resources: {limits: {cpu: '2'}}}]}}
  - {do: add, target: Workload/w11, set: {queueName: c, priority: 1, podSets: [{requests: {cpu: 2}}]}}
  - {do: add, target: Cohort/left, set: {parentName: root, quota: {f1: {cpu: {nominalQuota: 3, lendingLimit: 0}}}}}
  - {do: add, target: Workload/w12, set: {queueName: a, priority: 5, podSets: [{requests: {cpu: 1}}, {name: other, requests: {}, resources: {requests: {cpu: '2'}}}]}}
  - {do: remove, target: Workload/w4}
  - {do: remove, target: LocalQueue/c}
  - {do: add, target: Workload/w13, set: {queueName: b, priority: 6, podSets: [{requests: {cpu: 1}}]}}
  - {do: remove-all}
