"""The provider that a stack asks for."""

from conformance.providers.base import Provider
from conformance.providers.existing.provider import ExistingProvider
from conformance.providers.kind.provider import KindProvider
from conformance.providers.local.provider import LocalProvider
from conformance.stack.providers import ProviderName
from conformance.stack.spec import StackFile

_PROVIDERS: dict[ProviderName, type[Provider]] = {
    "local": LocalProvider,
    "kind": KindProvider,
    "existing": ExistingProvider,
}


def provider_of(stack: StackFile) -> type[Provider]:
    return _PROVIDERS[stack.provider]
