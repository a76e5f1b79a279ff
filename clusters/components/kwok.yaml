name: kwok
version: v0.8.0
role: infrastructure
source:
  go:
    module: sigs.k8s.io/kwok
buildSeconds: 60
programs:
  kwok:
    package: ./cmd/kwok
    user: kwok
    image: registry.k8s.io/kwok/kwok:${version}
    imageFile: /usr/local/bin/kwok
    env: {GOGC: 400}
    config:
      file: kustomize/stage/node/fast/node-initialize.yaml
    command:
      - ${program}
      - --kubeconfig=${kubeconfig}
      - --config=${config}
      - --config=${clusters}/kwok-stages.yaml
      - --manage-nodes-with-label-selector=batch-conformance.test/simulated=true
      - --cidr=10.128.0.0/12
