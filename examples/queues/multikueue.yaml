# A job is evicted on its worker, and goes to another that has just been listed.
job: job
tree:
  Worker/one: {}
  Worker/two: {listed: false}
  AdmissionCheck/k: {multiKueue: true}
  ResourceFlavor/f: {}
  ClusterQueue/a: {quota: {f: {cpu: 2}}, admissionChecksStrategy: {admissionChecks: [{name: k}]}}
  LocalQueue/a: {clusterQueue: a}
  Job/j: {queueName: a, size: 1}
steps:
  - {do: change, target: Worker/two, set: {listed: true}}
  - {do: change, target: Worker/one, set: {admits: false}}
  - {do: complete, target: Job/j}
  - {do: remove-all}
