name: none
# With the CRD in place, "no PodGroup" is the operator's choice and not a failed attempt.
crdsOf: [scheduler-plugins]
podGroupApi: scheduling.x-k8s.io/v1alpha1
