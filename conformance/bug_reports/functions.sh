say() { printf '%s\n' "$*" >&2; }
give_up() { say "No verdict: $*"; exit 2; }
k() { kubectl --namespace "$namespace" --request-timeout=20s "$@"; }
now() { date +%s; }
ago() { date -u -d "@$(($(now) - $1))" +%FT%TZ 2>/dev/null || date -u -r "$(($(now) - $1))" +%FT%TZ; }

# All that follows goes to that cluster.
main_kubeconfig=${KUBECONFIG:-}
use() {
  cluster=$1 manifests=$here/manifests-$1
  case $1 in
    main) KUBECONFIG=$main_kubeconfig manifests=$here/manifests ;;
    worker1) KUBECONFIG=${WORKER1_KUBECONFIG:-} ;;
    worker2) KUBECONFIG=${WORKER2_KUBECONFIG:-} ;;
  esac
  export KUBECONFIG
}
on() (use "$1" && shift && "$@")

# A read that fails must not count as an object that is absent. A pipeline hides its status, so it leaves a file.
read_all() { k get "$1" -o "jsonpath={range .items[*]}{.metadata.name} $2{\"\\n\"}{end}" || : >"$scratch/unread"; }

# names KIND NAME_REGEX [TERM...]. A term is like Admitted=True, phase=Running or node=NAME, and !TERM is its opposite.
names() (
  lines=$(read_all "$1" 'phase={.status.phase} node={.spec.nodeName} deletedAt={.metadata.deletionTimestamp} {range .status.conditions[*]}{.type}={.status} {end}' | grep -E "^($2) ")
  shift 2
  for term; do
    case $term in
      !*) lines=$(printf '%s\n' "$lines" | grep -vF " ${term#!} ") ;;
      *) lines=$(printf '%s\n' "$lines" | grep -F " $term ") ;;
    esac
  done
  printf '%s\n' "$lines" | cut -d ' ' -f 1 | grep .
)
exists() { names "$@" >/dev/null; }
exactly() (count=$1 && shift && [ "$(names "$@" | grep -c .)" = "$count" ])
running_pods() { exactly "$1" pods '.*' phase=Running deletedAt=; }
pods_have_started() { [ "$(names pods '.*' phase=Running deletedAt= | grep -c .)" -ge "$1" ]; }
# prints KIND NAME_REGEX JSONPATH REGEX: some such object has a value that matches.
prints() { read_all "$1" "$3" | grep -E "^($2) " | cut -d ' ' -f 2- | grep -Eq -- "$4"; }
not() { ! "$@"; }
versions() { read_all "$1" '{.metadata.resourceVersion}'; }
rewritten() (before=$(versions "$1") && sleep 3 && [ "$(versions "$1")" != "$before" ])
pod_uids() { read_all pods '{.metadata.uid}'; }
note_pods() { pod_uids >"$scratch/pod-uids"; }
was_replaced() { pod_uids | grep -E "^($1) " | grep -qvxFf "$scratch/pod-uids"; }
# A Pod may be without Kueue's gate for only a moment.
note_gates() {
  kubectl --namespace "$namespace" get pods --watch -o 'jsonpath={.metadata.name} {.spec.schedulingGates[*].name}{"\n"}' >"$scratch/gates" &
  background="$background $!"
}
lost_its_gate() { grep -E "^($1) " "$scratch/gates" | grep -qvF kueue.x-k8s.io/admission; }
metric() {
  # shellcheck disable=SC2086 # it holds several flags
  { kubectl $KUEUE_METRICS get --raw /metrics || : >"$scratch/unread"; } | grep -E -- "$1" >/dev/null
}
kueue_is_down() {
  printf '{"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ResourceFlavor", "metadata": {"name": "probe"}}' |
    k create --dry-run=server --validate=false -f - 2>&1 | grep -q 'failed calling webhook'
}

within() (
  deadline=$(($(now) + $1)) && shift
  until "$@"; do
    [ "$(now)" -lt "$deadline" ] || return 1
    sleep 0.3
  done
)
await() { within "$patience" "$@" || has_come_and_gone "$@" || { say "This did not come about: $*" && missed=yes; }; }
# With a fix, an eviction may be over before any read shows it.
has_come_and_gone() { [ "$1 ${4:-}" = 'exists Evicted=True' ] && prints "$2" "$3" '{.status.schedulingStats.evictions[*].count}' .; }
all_came_about() { [ -z "$missed" ]; }
settle() (
  for _ in 1 2 3 4; do
    before=$(versions "$watched") && sleep 1
    [ "$(versions "$watched")" != "$before" ] || break
  done
)
# Controllers make up the names of some objects. This prints one that has not been picked before.
pick() { within "$patience" unpicked "$@" || give_up "there is no $*"; }
unpicked() { names "$@" | grep -vxFf "$scratch/picked" | head -n 1 | tee -a "$scratch/picked" | grep .; }
# A webhook's cache may not yet have what the request refers to.
create() { within 5 k apply --validate=false -f "$here/$1" || give_up "$1 was refused"; }
change() { k patch --type=merge "$@" || give_up "the patch of $1 $2 was refused"; }
remove() { k delete --wait=false --ignore-not-found "$@" || give_up "the deletion of $1 $2 was refused"; }
# For a request that the cluster may be right to refuse.
attempt() { ("$@") 2>&1 | grep -v '^No verdict' || :; }

# connect SECRET WORKER gives Kueue that worker's kubeconfig. cut_off gives it one with a port on which nothing can listen.
connect() { { on "$2" kubectl config view --minify --flatten >"$scratch/$1" || give_up "cannot read the kubeconfig of $2"; } && reconnect "$1"; }
reconnect() { store_kubeconfig "$1" "$scratch/$1"; }
cut_off() {
  sed 's|server: .*|server: https://127.0.0.1:0|' "$scratch/$1" >"$scratch/$1-cut" && store_kubeconfig "$1" "$scratch/$1-cut"
  await exists multikueuecluster.kueue.x-k8s.io "$1" Active=False
}
store_kubeconfig() {
  kubectl create secret generic "$1" --namespace kueue-system --from-file="kubeconfig=$2" --dry-run=client -o yaml |
    kubectl label --local -f - "$own" -o yaml | kubectl apply --server-side -f - || give_up "the Secret $1 was refused"
}

# A Kueue that is down, or that does not manage this kind of job, shows no defect either.
expect_a_workload() {
  kubectl --namespace "$namespace" get workloads.kueue.x-k8s.io --watch -o name >"$scratch/workloads" &
  background="$background $!"
}

# The Nodes are only API objects. This renews their Leases, and moves each Pod to the state that its annotation names.
play_kubelets() {
  mkfifo "$scratch/pods-$cluster"
  kubectl --namespace "$namespace" get pods --watch -o 'jsonpath={.metadata.name}|{.metadata.uid}|{.metadata.resourceVersion}|{.spec.nodeName}|{.status.phase}/{.status.conditions[?(@.type=="Ready")].status}|{.metadata.annotations.batch-conformance\.test/state}|{.metadata.deletionTimestamp}|{.metadata.annotations.batch-conformance\.test/terminates-in}{"\n"}' >"$scratch/pods-$cluster" &
  background="$background $!"
  while IFS='|' read -r pod uid version node state wanted deleted delay; do
    case ${node:+bound},${deleted:+deleted},$state,${wanted:-ready} in
      bound,deleted,Pending/* | bound,deleted,Running/*) delay=${delay:-0} && sleep "${delay%s}" && report Failed False & ;;
      bound,deleted,*)
        printf '{"gracePeriodSeconds": 0, "preconditions": {"uid": "%s"}}' "$uid" |
          k delete --raw "/api/v1/namespaces/$namespace/pods/$pod" -f - ;;
      *,Succeeded/* | *,Failed/* | *,Running/True,ready | *,Running/False,unready) ;;
      bound,*,ready) report Running True ;;
      bound,*,unready) report Running False ;;
      bound,*,succeeded) report Succeeded False ;;
      bound,*,failed) report Failed False ;;
    esac
  done <"$scratch/pods-$cluster" >/dev/null 2>&1 &
}
report() {
  k patch pod "$pod" --subresource=status -p "{\"metadata\": {\"resourceVersion\": \"$version\"}, \"status\": {\"phase\": \"$1\",
    \"conditions\": [{\"type\": \"Ready\", \"status\": \"$2\"}, {\"type\": \"ContainersReady\", \"status\": \"$2\"}]}}"
}
renew_leases() {
  renewing >/dev/null 2>&1 &
  background="$background $!"
}
renewing() {
  trap 'kill $!; exit' TERM
  while sleep 15 & wait $!; do
    k get nodes -l "$own" -o "jsonpath={range .items[*]}{.metadata.name} {.metadata.uid}{\"\\n\"}{end}" | while read -r node uid; do
      printf '{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "spec": {"renewTime": "%s"}, "metadata": {"name": "%s",
        "ownerReferences": [{"apiVersion": "v1", "kind": "Node", "name": "%s", "uid": "%s"}]}}' \
        "$(date -u +%Y-%m-%dT%H:%M:%S.000000Z)" "$node" "$node" "$uid" | kubectl apply --namespace kube-node-lease --validate=false -f -
    done
  done
}

left() { k get --ignore-not-found -o name -f "$manifests"; }
nothing_left() { found=$(left) && [ -z "$found" ]; }
remove_all() {
  {
    [ "$clusters" = main ] || kubectl delete secrets --namespace kueue-system -l "$own"
    k label pods --all batch-conformance.test/pinned-
    k delete --wait=false --ignore-not-found -f "$manifests"
    k delete pods --all --wait=false --force --grace-period=0
    within 3 not exists workloads.kueue.x-k8s.io,pods '.*' ||
      for held in $(k get workloads.kueue.x-k8s.io,pods -o name); do
        k patch "$held" --type=merge -p '{"metadata": {"finalizers": null}}'
      done
  } >/dev/null 2>&1
  within 40 nothing_left || say "Kueue still holds $(left | xargs). They go once Kueue works again: restart it."
}
clean_up() {
  trap '' INT TERM
  say "Removing what this script made."
  for each in $clusters; do on "$each" remove_all; done
  # shellcheck disable=SC2086 # it holds several process IDs
  kill $background 2>/dev/null
  wait
  rm -r "$scratch"
}
refuse_a_used_cluster() {
  [ "$cluster" = main ] || [ -f "$KUBECONFIG" ] || give_up "set $(echo "$cluster" | tr '[:lower:]' '[:upper:]')_KUBECONFIG to the kubeconfig file of a worker cluster"
  found=$(kubectl get workloads.kueue.x-k8s.io --all-namespaces -o name) || give_up "the $cluster cluster does not answer, or has no Kueue"
  [ -z "$found" ] || give_up "the $cluster cluster has other Workloads. Use a throwaway cluster."
  found=$(left) || give_up "the $cluster cluster lacks a kind that the manifests need"
  [ -z "$found" ] || give_up "the $cluster cluster already has $(echo "$found" | xargs)"
}
address() { kubectl config view --minify -o 'jsonpath={.clusters[0].cluster.server}{"\n"}'; }
begin() {
  command -v kubectl >/dev/null || give_up "kubectl is not on PATH"
  for each in $clusters; do on "$each" refuse_a_used_cluster || exit 2; done
  [ -z "$(for each in $clusters; do on "$each" address; done | sort | uniq -d)" ] || give_up "two of the kubeconfigs are of one cluster"
  use main
  scratch=$(mktemp -d) || give_up "there is no folder for temporary files"
  background='' missed=''
  echo / >"$scratch/picked"
  trap clean_up EXIT
  trap 'exit 2' INT TERM HUP PIPE
}

# A controller at work passes through states that look like the defect, so the state has to last.
lasts() (
  end=$(($(now) + lasting))
  while defect_shows; do
    [ "$(now)" -lt "$end" ] || return 0
    sleep 1
  done
  return 1
)
conclude() {
  within "$patience" lasts
  status=$?
  k get "$watched" >&2
  [ ! -e "$scratch/unread" ] || give_up "the cluster did not answer a read"
  [ "$status" != 0 ] || { echo "The defect shows." && exit 1; }
  [ ! -e "$scratch/workloads" ] || [ -s "$scratch/workloads" ] || give_up "Kueue made no Workload for the job"
  [ -z "$missed" ] || give_up "the steps did not lead to the state in which the defect was seen"
  echo "The defect does not show."
  exit 0
}
