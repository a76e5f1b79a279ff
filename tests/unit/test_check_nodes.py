"""The nodes that `check` makes for a job and a queue."""

from conformance.check.node_pools import Offer, Sharing, capacity_for, pools_for
from conformance.kube.objects import Object

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def flavor(**spec):
    return Object({"spec": spec})


def pod(requests=None, ports=(), **spec):
    container = {"name": "main", "resources": {"limits": requests or {"cpu": "1"}}, "ports": list(ports)}
    return {"containers": [container], **spec}


SPOT, RESERVED = flavor(nodeLabels={"pool": "spot"}), flavor(nodeLabels={"pool": "reserved"})
GPU = flavor(nodeLabels={"gpu": "h100"}, tolerations=[{"key": "gpu", "operator": "Exists"}], topologyName="racks")
OFFER = Offer([(["cpu"], [SPOT, RESERVED]), (["gpu"], [GPU])], {"racks": ["rack", "kubernetes.io/hostname"]})


def test_each_pod_set_gets_nodes_of_just_the_flavors_that_it_could_get():
    pools = pools_for([(pod(), 1), (pod({"cpu": "1", "gpu": "8"}, nodeSelector={"pool": "spot"}), 4)], OFFER)
    assert [(pool.labels, pool.taints, pool.size) for pool in pools] == [
        ({"pool": "spot"}, [], 1),
        ({"pool": "reserved"}, [], 1),
        (
            {"pool": "spot", "gpu": "h100", "rack": "simulated"},
            [{"key": "gpu", "value": "", "effect": "NoSchedule"}],
            1,
        ),
    ]


def test_node_meets_the_first_affinity_term_that_its_flavor_allows():
    def term(pool, zone):
        rules = {"pool": pool, "zone": zone}.items()
        return {"matchExpressions": [{"key": key, "operator": "In", "values": [value]} for key, value in rules]}

    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term("reserved", "a"), term("spot", "b")]}}}
    assert [pool.labels["zone"] for pool in pools_for([(pod(affinity=affinity), 1)], OFFER)] == ["b", "a"]


def test_pods_that_keep_apart_get_a_node_each():
    apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": "zone"}]}}
    specs = [
        pod(affinity=apart),
        pod(ports=[{"containerPort": 1}], hostNetwork=True),
        pod(ports=[{"containerPort": 1}]),
    ]
    firsts = [pools_for([(spec, 3)], OFFER)[0] for spec in specs]
    assert [(pool.size, pool.own_domains) for pool in firsts] == [(3, {"zone"}), (3, set()), (1, set())]


def test_slice_whose_pods_each_need_a_host_gets_a_domain_of_that_many_nodes():
    jobset = {"metadata": {"annotations": {"jobset/exclusive-topology": "pool-id"}}, "spec": {"parallelism": 4}}
    tpu = pod(ports=[{"containerPort": 8471}], hostNetwork=True)
    pool = pools_for([(tpu, 12)], OFFER, Sharing.of([jobset]))[0]
    assert (pool.size, pool.own_domains, pool.nodes_per_domain) == (12, {"pool-id"}, 4)


def test_on_a_topology_a_node_takes_one_of_the_pods_that_keep_apart():
    apart = pod({"gpu": "8"}, ports=[{"containerPort": 1, "hostPort": 1}])
    (pool,) = pools_for([(apart, 4), (pod({"gpu": "1"}), 1)], OFFER)
    assert (pool.size, pool.takes_one_pod) == (5, True)


def test_node_has_room_for_the_whole_job():
    capacity = capacity_for([(pod({"cpu": "500m", "example.com/gpu": "8"}), 512)])
    assert int(capacity["example.com/gpu"]) >= 4096
    assert int(capacity["pods"]) >= 512
