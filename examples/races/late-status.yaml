# D102: an MPIJob's workers stay on the flavor of its first admission.
job: mpijob
gangScheduler: coscheduling
queue: held
steps: [{do: release}, {do: change-flavor}]
fault: {kind: late-write, role: operator, verb: update, resource: mpijobs.kubeflow.org/status, during: 2, until: 3}
