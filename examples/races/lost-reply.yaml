# D101: Kueue forgets a Workload that it has admitted.
job: mpijob
gangScheduler: coscheduling
queue: open
fault: {kind: lost-reply, role: kueue, verb: patch, resource: workloads.kueue.x-k8s.io/status, during: 1}
