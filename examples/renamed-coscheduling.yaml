# A gang scheduler of your own: conformance run --gang-scheduler examples/renamed-coscheduling.yaml
name: renamed
extends: coscheduling
schedulerName: our-gangs
args:
  mpi-operator: [--gang-scheduling=our-gangs]
  training-operator: [--gang-scheduler-name=our-gangs]
config:
  scheduler-plugins:
    profiles:
      - schedulerName: our-gangs
        plugins:
          multiPoint: {enabled: [{name: Coscheduling}]}
          queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: "*"}]}
