# D106: a Job runs three Pods on an admission for two.
job: job
gangScheduler: coscheduling
queue: open
steps:
- do: edit
  set: {size: 3}
fault: {kind: late-write, role: kueue, verb: patch, resource: workloads.kueue.x-k8s.io/status, during: 1, until: 2}
