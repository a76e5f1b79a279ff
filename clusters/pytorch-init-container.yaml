# The init container that training-operator gives a PyTorchJob's workers on `local`, where no container runs. Its own asks
# for 50m of CPU. That is less than any real worker, and more than a test's. This one is smaller than a test's Pod.
- name: init-pytorch
  image: "{{.InitContainerImage}}"
  resources:
    requests: {cpu: 1m}
