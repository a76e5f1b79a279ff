apiVersion: v1
kind: Namespace
metadata: {name: sweepjob-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: controller, namespace: sweepjob-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller, namespace: sweepjob-system}
spec:
  selector: {matchLabels: {app: sweepjob}}
  template:
    metadata: {labels: {app: sweepjob}}
    spec:
      serviceAccountName: controller
      containers:
        - name: controller
          image: example.com/sweepjob-controller:1
          args: [--webhook-cert-path=/certs]
          readinessProbe: {tcpSocket: {port: 9443}, periodSeconds: 1}
          volumeMounts: [{name: certs, mountPath: /certs, readOnly: true}]
      volumes: [{name: certs, secret: {secretName: webhook-cert}}]
