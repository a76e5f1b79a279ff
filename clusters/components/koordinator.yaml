# Runs only with the user's manifests: upstream publishes a chart, not a file of them.
name: koordinator
omit:
  - {kind: MutatingWebhookConfiguration, localOnly: true, why: koord-manager is not run}
  - {kind: ValidatingWebhookConfiguration, localOnly: true, why: koord-manager is not run}
  - {kind: DaemonSet, localOnly: true, why: simulated nodes run no koordlet}
programs:
  koord-scheduler:
    deployment: koord-scheduler
    imageFile: /koord-scheduler
    command: ["${program}", "--config=${config}", --secure-port=0, --port=0]
    config:
      configMap: koord-scheduler-config
      patch:
        clientConnection: {qps: 500, burst: 1000}
        leaderElection: {leaderElect: false}
      localPatch:
        clientConnection: {kubeconfig: "${kubeconfig}"}
