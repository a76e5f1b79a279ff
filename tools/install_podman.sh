#!/usr/bin/env bash
# Installs what tools/sealed.sh and `--images local` need, and any further packages named. For root on Debian.
set -euo pipefail

packages=(podman runc netavark aardvark-dns containernetworking-plugins iptables iproute2 mmdebstrap "$@")
if [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u)" != installed ]; then
    apt-get update --quiet=2 || echo "Some package lists could not be updated; trying with the others." >&2
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet=2 --no-install-recommends "${packages[@]}"
fi
# kind mounts it into every node.
mkdir -p /lib/modules
