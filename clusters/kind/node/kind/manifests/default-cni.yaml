# kind insists on creating something here. The node's entry point sets up the network.
apiVersion: v1
kind: ConfigMap
metadata: {name: static-pod-network, namespace: kube-system}
