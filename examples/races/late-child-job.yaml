# D102: a JobSet's Jobs start on the flavor of its first admission.
job: jobset
gangScheduler: coscheduling
queue: held
steps:
- {do: release}
- {do: change-flavor}
fault: {kind: late-write, role: operator, verb: update, resource: jobs.batch, during: 2, until: 3}
