# Older than 3.6 will not do: newer clients' streaming lists fail on it.
name: etcd
version: v3.6.17
role: infrastructure
source:
  go:
    module: go.etcd.io/etcd/server/v3
buildSeconds: 50
programs:
  etcd:
    package: .
    image: gcr.io/etcd-development/etcd:${version}
    imageFile: /usr/local/bin/etcd
    phase: store
    env: {GOGC: 400}
    # Sockets in the stack's private folder: on a port, any user of the machine could read the cluster's Secrets.
    command:
      - ${program}
      - --data-dir=${dir}/etcd/data
      - --listen-client-urls=unix://etcd.sock:0
      - --advertise-client-urls=unix://etcd.sock:0
      - --listen-peer-urls=unix://etcd-peer.sock:0
      - --initial-advertise-peer-urls=unix://etcd-peer.sock:0
      - --initial-cluster=default=unix://etcd-peer.sock:0
      - --heartbeat-interval=20
      - --election-timeout=100
      - --unsafe-no-fsync
      - --log-level=warn
