"""The labels and annotations that the harness writes, and those of Kueue that it reads."""

DOMAIN = "batch-conformance.test"
RUN = f"{DOMAIN}/run"
TEST = f"{DOMAIN}/test"
JOB = f"{DOMAIN}/job"
POD_SET = f"{DOMAIN}/pod-set"
FLAVOR = f"{DOMAIN}/flavor"
# The nodes, Pods and Topologies of a queue script have it, and its flavors select it.
TREE = f"{DOMAIN}/tree"
SENTINEL = f"{DOMAIN}/sentinel"
SIMULATED = f"{DOMAIN}/simulated"
# A Pod with this label cannot be deleted.
PINNED = f"{DOMAIN}/pinned"
# The annotation that says what a Pod's kubelet should make of it.
POD_STATE = f"{DOMAIN}/state"
# The annotation that says how long a simulated Pod takes to end once it is deleted, such as `1.5s`.
TERMINATES_IN = f"{DOMAIN}/terminates-in"
# The annotation of a Pod that the test, and not Kueue, has let through the gate.
GATE_LIFTED = f"{DOMAIN}/gate-lifted"
# The extended resource that every simulated node has.
ACCELERATOR = f"{DOMAIN}/accelerator"

HOSTNAME = "kubernetes.io/hostname"

KUEUE = "kueue.x-k8s.io"
QUEUE_NAME = f"{KUEUE}/queue-name"
# The scheduling gate behind which Kueue holds the Pods of a kind that has no suspend field.
ADMISSION_GATE = f"{KUEUE}/admission"
PRIORITY_CLASS = f"{KUEUE}/priority-class"
# The annotation of an elastic job. Its new Pods wait behind a gate of that name until they have quota.
ELASTIC = f"{KUEUE}/elastic-job"
POD_GROUP_NAME = f"{KUEUE}/pod-group-name"
