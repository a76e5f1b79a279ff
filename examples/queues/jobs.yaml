# A batch Job preempts another, loses its Workload, and ends. Its victim then runs again.
job: job
tree:
  ResourceFlavor/f: {nodeLabels: {pool: f}}
  ClusterQueue/a: {quota: {f: {cpu: 2}}, preemption: {withinClusterQueue: LowerPriority}}
  LocalQueue/a: {clusterQueue: a}
  Job/low: {queueName: a, size: 2, priority: 0}
steps:
  - {do: add, target: Job/high, set: {queueName: a, size: 1, priority: 1}}
  - {do: remove-workload, target: Job/high}
  - {do: complete, target: Job/high}
  - {do: end-pod, target: Job/low, set: {how: succeeded}}
  - {do: remove-all}
