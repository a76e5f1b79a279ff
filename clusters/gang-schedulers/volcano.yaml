name: volcano
components: [volcano]
schedulerName: volcano
podGroupApi: scheduling.volcano.sh/v1beta1
link: {annotation: scheduling.k8s.io/group-name}
args:
  mpi-operator: [--gang-scheduling=volcano]
  training-operator: [--gang-scheduler-name=volcano]
  kuberay: [--batch-scheduler=volcano]
config:
  lws: {gangSchedulingManagement: {schedulerProvider: volcano}}
# While Pods are missing, the condition's reason is NotEnoughTasks. A gang that is refused a place in its queue, before
# it has any Pods, gets only an event.
refusal: >-
  (PodGroup[].status.conditions[] | [?type == 'Unschedulable' && status == 'True' && reason == 'NotEnoughResources']) ||
  Event[?contains(message || '', 'quota insufficient') || contains(message || '', 'is overused')]
features: [queues]
