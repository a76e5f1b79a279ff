name: lws
aliases: [leaderworkerset]
version: v0.8.0
source:
  go:
    module: sigs.k8s.io/lws
buildSeconds: 80
manifests: [config/default]
kueueFrameworks: [leaderworkerset.x-k8s.io/leaderworkerset]
programs:
  lws:
    package: ./cmd
    command: ["${program}", "--config=${config}"]
    image: registry.k8s.io/lws/lws:${version}
    env: {GOGC: 400}
    ready: http://127.0.0.1:${port.health}/readyz
    webhook: {secret: lws-webhook-server-cert, caName: lws-ca}
    config:
      configMap: lws-manager-config
      patch:
        leaderElection: {leaderElect: false}
      localPatch:
        health: {healthProbeBindAddress: "127.0.0.1:${port.health}"}
        metrics: {bindAddress: "0"}
        webhook: {host: 127.0.0.1, port: "${port.webhook}", certDir: "${certDir}"}
        internalCertManagement: {enable: false}
