# kind applies this file after kubeadm. No test needs storage, but kubeadm's Corefile is too new for conda-forge's
# CoreDNS. This one also forwards no query out of the cluster.
apiVersion: v1
kind: ConfigMap
metadata: {name: coredns, namespace: kube-system}
data:
  Corefile: |
    .:53 {
        errors
        health
        ready
        kubernetes cluster.local in-addr.arpa ip6.arpa
    }
