"""The area `devices`: Pods that claim DRA's devices, by templates or as an extended resource."""

from collections.abc import Iterator

from conformance.explore.queues.additions import Addition, Change, Objects
from conformance.explore.queues.trees import Draw
from conformance.scenario.queue_script import new_step
from conformance.scenario.short_form import Fields

_ACCELERATORS, _PORTS, _EXTENDED = "example.com/accelerators", "example.com/ports", "example.com/fpga"
_LARGE, _SMALL, _NIC = "large.example.com", "small.example.com", "nic.example.com"
MAPPINGS = [
    {"name": _ACCELERATORS, "deviceClassNames": [_LARGE, _SMALL]},
    {"name": _PORTS, "deviceClassNames": [_NIC]},
]
_TEMPLATES: dict[str, Fields] = {"one": {_LARGE: 1}, "two": {_SMALL: 2}, "mixed": {_LARGE: 1, _SMALL: 1, _NIC: 1}}
# Kueue must refuse these, or need not support them.
_ODD_TEMPLATES: dict[str, Fields] = {
    "unmapped": {"unmapped.example.com": 1},
    "all": {_LARGE: {"allocationMode": "All"}},
    "selected": {_LARGE: {"selectors": [{"cel": {"expression": "device.driver == 'example.com'"}}]}},
    "huge": {_LARGE: 2**63 - 1},
}
_CLASS = "DeviceClass/fpga"


class Devices(Addition):
    def __init__(self, draw: Draw) -> None:
        super().__init__(draw)
        self._has_extended = draw.chance(0.4)
        draw.resources = ["cpu", _ACCELERATORS, _PORTS, *([_EXTENDED] if self._has_extended else [])]
        draw.has_licences = draw.has_idle_cycle = False
        odd = draw.random.sample(list(_ODD_TEMPLATES), draw.one_of(0, 0, 1, 2))
        self._templates = _TEMPLATES | {name: _ODD_TEMPLATES[name] for name in odd}
        self.moves = {self._make_template_again: 4, self._make_class_again: 2 if self._has_extended else 0}

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        own = {f"ResourceClaimTemplate/{name}": dict(fields) for name, fields in self._templates.items()}
        return own | ({_CLASS: {"extendedResourceName": _EXTENDED}} if self._has_extended else {}) | tree

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        draw = self._draw
        for pod_set in fields["podSets"]:
            if draw.chance(0.65):
                names = [*_TEMPLATES, *["one"] * 5, *self._templates]
                pod_set["claims"] = draw.random.choices(names, k=draw.one_of(1, 1, 1, 1, 2))
            elif draw.chance(0.1):
                pod_set |= draw.one_of(
                    {"claims": ["missing"]}, {"resourceClaims": [{"name": "c", "resourceClaimName": "c"}]}
                )
            if self._has_extended and draw.chance(0.4):
                pod_set["requests"][_EXTENDED] = draw.one_of(1, 1, 2)
        return super().newcomer(name, fields)

    def _make_template_again(self, objects: Objects) -> Iterator[Change]:
        """A template cannot be edited."""
        for target in self._any(objects, "ResourceClaimTemplate"):
            fields = self._draw.one_of(objects[target], *_TEMPLATES.values())
            yield new_step("remove", target), new_step("add", target, fields)

    def _make_class_again(self, objects: Objects) -> Iterator[Change]:
        if _CLASS in objects:
            yield new_step("remove", _CLASS), new_step("add", _CLASS, objects[_CLASS])
