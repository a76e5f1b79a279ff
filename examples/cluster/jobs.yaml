apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
  namespace: vision
  labels: {kueue.x-k8s.io/queue-name: gpu}
spec:
  parallelism: 5
  completions: 5
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: example.com/train
        resources:
          limits: {nvidia.com/gpu: 8}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  namespace: nlp
  labels: {kueue.x-k8s.io/queue-name: gpu}
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: example.com/train
        resources:
          limits: {nvidia.com/gpu: 8}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  namespace: nlp
  labels: {kueue.x-k8s.io/queue-name: gpu}
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: example.com/train
        resources:
          limits: {nvidia.com/gpu: 8}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: evaluate
  namespace: speech
  labels: {kueue.x-k8s.io/queue-name: gpu}
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: main
        image: example.com/train
        resources:
          limits: {nvidia.com/gpu: 8}
