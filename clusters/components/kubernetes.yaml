name: kubernetes
version: v1.34.3
role: infrastructure
source:
  conda: [kubernetes-server, kubernetes-client]
  go:
    module: k8s.io/kubernetes
    siblings: v0.${minor}.${patch}
    ldflags:
      - -X k8s.io/component-base/version.gitVersion=${version}
      - -X k8s.io/component-base/version.gitMajor=1
      - -X k8s.io/component-base/version.gitMinor=${minor}
buildSeconds: 330
kueueFrameworks: [batch/job]
programs:
  kubectl:
    package: ./cmd/kubectl
  kube-apiserver:
    package: ./cmd/kube-apiserver
    phase: api
    env: {GOGC: 200}
    command:
      - ${program}
      - --etcd-servers=unix://etcd.sock:0
      - --bind-address=127.0.0.1
      - --advertise-address=127.0.0.1
      - --secure-port=${apiPort}
      - --endpoint-reconciler-type=none
      - --service-cluster-ip-range=10.96.0.0/16
      - --tls-cert-file=${dir}/serving/tls.crt
      - --tls-private-key-file=${dir}/serving/tls.key
      - --token-auth-file=${dir}/tokens.csv
      - --anonymous-auth=false
      - --authorization-mode=RBAC
      - --service-account-issuer=https://kubernetes.default.svc
      - --service-account-key-file=${dir}/service-account.key
      - --service-account-signing-key-file=${dir}/service-account.key
      - --profiling=false
      - --enable-priority-and-fairness=false
    # Simulated Pods need no token, and no controller runs that would take a new Node's not-ready taint off.
    args: ["--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"]
  kube-controller-manager:
    package: ./cmd/kube-controller-manager
    user: system:kube-controller-manager
    env: {GOGC: 400}
    command: ["${program}", "--kubeconfig=${kubeconfig}", --leader-elect=false, --secure-port=0]
    args:
      - --controllers=job,garbagecollector,namespace,podgc,clusterrole-aggregation,ttl-after-finished
      - --kube-api-qps=500
      - --kube-api-burst=1000
      # Deleting a namespace takes as many requests as a test does, and nothing waits for it.
      - --concurrent-namespace-syncs=1
  kube-scheduler:
    package: ./cmd/kube-scheduler
    user: system:kube-scheduler
    env: {GOGC: 400}
    command: ["${program}", "--kubeconfig=${kubeconfig}", --leader-elect=false, --secure-port=0]
    args: [--kube-api-qps=500, --kube-api-burst=1000]
objects:
  # Lets a test hold an operator at the point where it has yet to remove a job's Pods.
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata: {name: batch-conformance-pinned-pods}
    spec:
      matchConstraints:
        objectSelector:
          matchLabels: {batch-conformance.test/pinned: "true"}
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}
      validations:
        - {expression: "false", message: the test has pinned this Pod, reason: Forbidden}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata: {name: batch-conformance-pinned-pods}
    spec:
      policyName: batch-conformance-pinned-pods
      validationActions: [Deny]
