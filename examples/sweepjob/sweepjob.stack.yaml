# yaml-language-server: $schema=../../schemas/stack.schema.json
jobs: [sweepjob.adapter.yaml]
gangSchedulers: [none]
suites: [suite]
components:
  - name: sweepjob
    manifests: [config]
    objects:
      # Kueue follows a Pod's owners upwards, so it must be able to read the kind.
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: kueue-reads-sweepjobs}
        rules:
          - {apiGroups: [example.com], resources: [sweepjobs], verbs: [get, list, watch]}
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: kueue-reads-sweepjobs}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kueue-reads-sweepjobs}
        subjects:
          - {kind: ServiceAccount, name: kueue-controller-manager, namespace: kueue-system}
    programs:
      sweepjob-controller:
        package: .
        command:
          - ${program}
          - --webhook-host=127.0.0.1
          - --webhook-port=${port.webhook}
          - --webhook-cert-path=${certDir}
          - --kueue-config=${config.kueue}
config:
  kueue:
    integrations:
      externalFrameworks: [SweepJob.v1.example.com]
