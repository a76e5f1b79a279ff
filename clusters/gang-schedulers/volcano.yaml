name: volcano
components: [volcano]
schedulerName: volcano
podGroupApi: scheduling.volcano.sh/v1beta1
link: {annotation: scheduling.k8s.io/group-name}
args:
  mpi-operator: [--gang-scheduling=volcano]
  training-operator: [--gang-scheduler-name=volcano]
# While Pods are missing, Volcano gives the reason NotEnoughTasks instead.
refusal: PodGroup[].status.conditions[] | [?type == 'Unschedulable' && status == 'True' && reason == 'NotEnoughResources']
features: [queues]
