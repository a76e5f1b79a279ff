# D105: a Job's Pods stay on the flavor of its first admission.
job: job
gangScheduler: coscheduling
queue: held
steps:
- {do: release}
- {do: change-flavor}
fault: {kind: missed-state, role: operator, resource: pods, during: 2, until: 3}
