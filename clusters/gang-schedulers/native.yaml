# Kubernetes' own gang scheduling (KEP-4671), which is behind feature gates.
name: native
schedulerName: default-scheduler
podGroupApi: scheduling.k8s.io/v1beta1
link: {field: spec.schedulingGroup.podGroupName}
minMember: spec.schedulingPolicy.gang.minCount
use: {kubernetes: v1.37.2}
needs: {kubernetes: ">=1.36"}
args:
  kube-apiserver:
    - --runtime-config=scheduling.k8s.io/v1beta1=true
    - &gates --feature-gates=GenericWorkload=true,WorkloadWithJob=true,TopologyAwareWorkloadScheduling=true
  kube-controller-manager: [*gates, --controllers=podgroup-protection-controller]
  kube-scheduler: [*gates]
forVersions:
  - versions: {kubernetes: "<1.37"}
    podGroupApi: scheduling.k8s.io/v1alpha2
    args:
      kube-apiserver: [--runtime-config=scheduling.k8s.io/v1alpha2=true, *gates]
      kube-scheduler: [*gates, --feature-gates=GangScheduling=true]
# A PodGroup's own condition stays True once it has run, so only the Pods tell.
refusal: Pod[].status.conditions[] | [?type == 'PodScheduled' && status == 'False' && reason == 'Unschedulable']
