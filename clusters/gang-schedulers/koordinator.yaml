name: koordinator
components: [koordinator]
# Operators write scheduler-plugins' PodGroups for it. It reads those of another API group: see D6.
crdsOf: [scheduler-plugins]
schedulerName: koord-scheduler
podGroupApi: scheduling.x-k8s.io/v1alpha1
link: {label: scheduling.x-k8s.io/pod-group}
args:
  mpi-operator: [--gang-scheduling=koord-scheduler]
  training-operator: [--gang-scheduler-name=koord-scheduler]
refusal: >-
  Pod[].status.conditions[] | [?type == 'PodScheduled' && status == 'False']
  | [?contains(message || '', 'gets rejected')]
features: [schedule-timeout]
