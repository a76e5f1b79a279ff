"""Where Kueue makes each promise that the model holds it to."""

_KUEUE = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8"


def _concept(page: str, lines: str) -> str:
    return f"{_KUEUE}/site/content/en/docs/concepts/{page}.md?plain=1#{lines}"


def _api(file: str, lines: str) -> str:
    return f"{_KUEUE}/apis/kueue/v1beta2/{file}_types.go#{lines}"


BALANCES = f"{_KUEUE}/keps/79-hierarchical-cohorts/README.md?plain=1#L193-L227"
DELETED_COHORTS = f"{_KUEUE}/keps/79-hierarchical-cohorts/README.md?plain=1#L97-L100"
CYCLES = _api("cohort", "L25-L34")
FITTING = _concept("cluster_queue", "L216-L239")
RESOURCE_GROUPS = _concept("cluster_queue", "L81-L90")
NAMESPACES = _api("clusterqueue", "L99-L103")
STOP_POLICY = _api("clusterqueue", "L122-L129")
LOCAL_STOP_POLICY = _api("localqueue", "L39-L46")
FLAVOR_SELECTORS = _api("workload", "L570-L574")
FLAVOR_AFFINITY = _concept("resource_flavor", "L34-L35")
FLAVOR_TAINTS = _concept("resource_flavor", "L66-L74")
REQUESTS = _concept("workload", "L72-L97")
RECLAIM = _concept("workload", "L118-L134")
ACTIVE = _api("workload", "L59-L64")
TIME_LIMIT = _concept("workload", "L163-L175")
CHECKS = _concept("admission_check/_index", "L111-L128")
RETRY = _api("workload", "L815-L822")
PARTIAL_ADMISSION = f"{_KUEUE}/site/content/en/docs/tasks/run/jobs.md?plain=1#L208-L212"

PREEMPTION_POLICIES = _api("clusterqueue", "L434-L531")
CLASSIC_PREEMPTION = _concept("preemption", "L73-L117")
FAIR_PREEMPTION = f"{_KUEUE}/keps/1714-fair-sharing/README.md?plain=1#L218-L317"

QUEUEING_STRATEGY = _concept("cluster_queue", "L186-L203")
ORDER_IN_COHORT = _concept("cluster_queue", "L241-L245")
FLAVOR_ORDER = _concept("cluster_queue", "L494-L520")
FAIR_ORDER = _api("fairsharing", "L26-L35")

CLUSTER_QUEUE_STATUS = _api("clusterqueue", "L283-L365")
LOCAL_QUEUE_STATUS = _api("localqueue", "L89-L117")
SHARE_STATUS = _api("fairsharing", "L44-L50")
FINALIZERS = f"{_KUEUE}/site/content/en/docs/tasks/troubleshooting/troubleshooting_delete_clusterqueue.md"

_TOPOLOGY_KEP = f"{_KUEUE}/keps/2724-topology-aware-scheduling/README.md?plain=1"
CAPACITY = _concept("topology_aware_scheduling", "L61-L69")
PREFERRED_LEVEL = _concept("topology_aware_scheduling", "L89-L96")
REQUIRED_LEVEL = _concept("topology_aware_scheduling", "L97-L108")
NODE_FAILURES = _concept("topology_aware_scheduling", "L153-L208")
TAINTED_NODES = f"{_TOPOLOGY_KEP}#L1454-L1490"
BEST_FIT = f"{_TOPOLOGY_KEP}#L1540-L1593"
SLICES = f"{_TOPOLOGY_KEP}#L1625-L1630"

ELASTIC = _concept("elastic_workload", "L32-L38")

_QUOTA_TASKS = f"{_KUEUE}/site/content/en/docs/tasks/manage/administer_cluster_quotas.md?plain=1"
EXCLUDED_RESOURCES = f"{_QUOTA_TASKS}#L388-L402"
TRANSFORMATIONS = f"{_QUOTA_TASKS}#L404-L467"
_PODS_READY_TASK = f"{_KUEUE}/site/content/en/docs/tasks/manage/setup_wait_for_pods_ready.md?plain=1"
PODS_READY = f"{_PODS_READY_TASK}#L67-L79"
REQUEUING = f"{_PODS_READY_TASK}#L107-L118"
RETENTION = f"{_KUEUE}/apis/config/v1beta2/configuration_types.go#L619-L640"
USAGE_SHARING = f"{_KUEUE}/keps/4136-admission-fair-sharing/README.md?plain=1#L123-L173"

DEVICES = f"{_KUEUE}/keps/2941-DRA/README.md?plain=1#L197-L207"
CLAIMS = f"{_KUEUE}/keps/2941-DRA/README.md?plain=1#L235-L239"

PROVISIONING = _concept("admission_check/provisioning_request", "L11-L23")
PROVISIONING_RETRIES = _api("provisioningrequestconfig", "L127-L142")
PROVISIONING_CONTROLLER = f"{_KUEUE}/keps/1136-provisioning-request-support/README.md?plain=1#L101-L136"

DISPATCH = _concept("multikueue", "L56-L70")
REMOTE_DELETION = f"{_KUEUE}/keps/693-multikueue/README.md?plain=1#L104-L114"
LOST_WORKLOADS = f"{_KUEUE}/keps/693-multikueue/README.md?plain=1#L320-L325"
LOST_WORKER = f"{_KUEUE}/apis/config/v1beta2/configuration_types.go#L313-L318"

METRICS = f"{_KUEUE}/site/content/en/docs/reference/metrics.md?plain=1"
CLUSTER_QUEUE_METRICS = f"{METRICS}#L30-L54"
LOCAL_QUEUE_METRICS = f"{METRICS}#L57-L77"
COHORT_METRICS = f"{METRICS}#L80-L89"
RESOURCE_METRICS = f"{METRICS}#L92-L104"
VISIBILITY = f"{_KUEUE}/keps/168-2-pending-workloads-visibility/README.md?plain=1#L160-L211"
PAGING = f"{_KUEUE}/keps/168-2-pending-workloads-visibility/README.md?plain=1#L176-L178"

LEVEL_DRIVEN = (
    "https://github.com/kubernetes/community/blob/21e334c1a31ff8c1f45b992de4eda11ebac87285"
    "/contributors/devel/sig-api-machinery/controllers.md"
)
NO_PANICS = "https://github.com/kubernetes-sigs/kueue/issues/13553"
