# D102: Kueue never stops a job whose start it has not seen.
job: mpijob
gangScheduler: coscheduling
queue: held
steps: [{do: release}, {do: change-flavor}]
fault: {kind: lag, role: kueue, resource: mpijobs.kubeflow.org, during: 2, until: 3}
