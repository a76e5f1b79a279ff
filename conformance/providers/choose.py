"""The provider that a stack asks for."""

import pkgutil

from conformance.providers.base import Provider
from conformance.stack.providers import ProviderName
from conformance.stack.spec import StackFile

_PROVIDERS: dict[ProviderName, str] = {"local": "LocalProvider", "kind": "KindProvider", "existing": "ExistingProvider"}


def provider_of(stack: StackFile) -> type[Provider]:
    """Imports only that one, because every process of a run pays for what it imports."""
    module = f"conformance.providers.{stack.provider}.provider"
    provider: type[Provider] = pkgutil.resolve_name(f"{module}:{_PROVIDERS[stack.provider]}")
    return provider
