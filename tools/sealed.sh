#!/usr/bin/env bash
# Runs a command as root with Podman, in a network namespace that has only loopback. The host's firewall stays as it
# is, and nothing can be pulled. A cluster that the command leaves cannot be reached afterwards.
set -euo pipefail

if [ -z "${CONFORMANCE_SEALED:-}" ]; then
    CONFORMANCE_SEALED=1 exec unshare --net "$0" "$@"
fi
ip link set lo up
CONTAINERS_CONF=$(cd "$(dirname "$0")" && pwd)/containers.conf KIND_EXPERIMENTAL_PROVIDER=podman exec "$@"
