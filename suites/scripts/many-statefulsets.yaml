# Kueue's back-off takes 20 s to show that it repeats an error, and each rest is 2 s.
job: statefulset
tree:
  ResourceFlavor/f: {}
  ClusterQueue/a: {quota: {f: {cpu: 30}}}
  LocalQueue/a: {clusterQueue: a}
  Job/j1: {queueName: a, size: 4}
  Job/j2: {queueName: a, size: 4}
  Job/j3: {queueName: a, size: 4}
  Job/j4: {queueName: a, size: 4}
  Job/j5: {queueName: a, size: 4}
  Job/j6: {queueName: a, size: 4}
steps:
  - {do: change, target: Namespace/own, set: {round: r0}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r1}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r2}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r3}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r4}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r5}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r6}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r7}}
  - {do: rest}
  - {do: change, target: Namespace/own, set: {round: r8}}
  - {do: rest}
