# The init container that training-operator gives a PyTorchJob's workers on `local`, where no container runs. Its own asks
# for 50m of CPU. That is less than any real worker asks for, and more than a test's Pod does.
- name: init-pytorch
  image: "{{.InitContainerImage}}"
