apiVersion: example.com/v1
kind: SweepJob
metadata:
  name: learning-rates
spec:
  suspend: false
  coordinator:
    replicas: 1
    template:
      spec:
        restartPolicy: Never
        containers:
          - {name: coordinator, image: example.com/sweep:1}
  trials:
    replicas: 4
    template:
      spec:
        restartPolicy: Never
        containers:
          - {name: trial, image: example.com/sweep:1}
