"""What a request to the API server means, from its method and path alone: the bodies of built-in kinds are protobuf."""

import re
from dataclasses import dataclass
from typing import Literal

WriteVerb = Literal["create", "update", "patch", "delete"]
_WRITES: dict[str, WriteVerb] = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_PATH = re.compile(
    r"(?P<object>/(?:api|apis/(?P<group>[^/]+))/[^/]+"
    r"(?:/namespaces/[^/]+(?=/)(?!/(?:status|finalize)$))?"
    r"/(?P<plural>[^/]+)(?:/(?P<name>[^/]+))?)(?:/(?P<subresource>.+))?"
)


@dataclass(frozen=True)
class ApiRequest:
    """A request for an object or a collection."""

    write: WriteVerb | None
    """None for a read."""
    resource: str
    """As kubectl spells it, with any subresource: `pods`, `jobs.batch/status`."""
    name: str
    """Empty for a collection, and so for a creation."""
    path: str
    """Of the object or the collection, without the subresource."""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.write or "read", "of", self.resource, self.name]))


def parse_request(method: str, path: str) -> ApiRequest | None:
    """None for discovery, health checks and the like."""
    if not (match := _PATH.fullmatch(path)):
        return None
    resource = ".".join(filter(None, [match["plural"], match["group"]]))
    resource = "/".join(filter(None, [resource, match["subresource"]]))
    return ApiRequest(_WRITES.get(method), resource, match["name"] or "", match["object"])
