# The cluster of `--provider kind`. For another, start from a copy and pass it as --cluster-config.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
  # Each worker stands for one flavor, and some tests need two.
  - role: worker
  - role: worker
kubeadmConfigPatches:
  # With one control-plane node there is nobody to elect, and a busy machine would cost the leader its lease.
  - |
    kind: ClusterConfiguration
    apiVersion: kubeadm.k8s.io/v1beta3
    etcd:
      local:
        extraArgs: {unsafe-no-fsync: "true"}
    controllerManager:
      extraArgs: {leader-elect: "false", kube-api-qps: "500", kube-api-burst: "1000"}
    scheduler:
      extraArgs: {leader-elect: "false"}
  # The same for Kubernetes 1.36 and later. kind applies the patch that has the version of its own configuration.
  - |
    kind: ClusterConfiguration
    apiVersion: kubeadm.k8s.io/v1beta4
    etcd:
      local:
        extraArgs: [{name: unsafe-no-fsync, value: "true"}]
