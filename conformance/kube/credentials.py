"""What the Kubernetes client makes of a kubeconfig's user, and the token that it gives."""

import functools
import logging
import multiprocessing
import threading
from logging.handlers import BufferingHandler
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from conformance.errors import UsageError

# It may wait for the user to sign in.
_PLUGIN_SECONDS = 600


def load_configuration(kubeconfig: Path, context: str) -> Any:
    """Runs the user's credential plugin, if there is one."""
    from kubernetes.client import Configuration
    from kubernetes.config import load_kube_config

    # Of a plugin that fails, the client only logs an error, and goes on with no credentials.
    found, errors = Configuration(), BufferingHandler(capacity=100)
    errors.setLevel(logging.ERROR)
    errors.addFilter(lambda record: record.module == "kube_config")
    logging.root.addHandler(errors)
    try:
        with ThreadPool(1) as pool:  # the client sets a plugin no time limit
            loading = pool.apply_async(load_kube_config, (str(kubeconfig), context, found), {"persist_config": False})
            loading.get(_PLUGIN_SECONDS)
        cause = errors.buffer and f"its credential plugin failed: {errors.buffer[0].getMessage()}"
    except multiprocessing.TimeoutError:
        cause = f"its credential plugin did not end in {_PLUGIN_SECONDS} s"
    except Exception as error:  # it lets the errors of YAML and base64 through
        cause = str(error)
    finally:
        logging.root.removeHandler(errors)
    if cause:
        raise UsageError(f"{kubeconfig}: cannot use the context {context}: {' '.join(cause.split())}")
    return found


def token_of(configuration: Any) -> str:
    """Releases of the client differ in the key."""
    keys = configuration.api_key
    return str(keys.get("BearerToken") or keys.get("authorization") or "").removeprefix("Bearer ")


class RenewedToken:
    """A context's token, which is used until the API server refuses it."""

    def __init__(self, kubeconfig: Path, context: str, first: str) -> None:
        self.value = first
        self._source = kubeconfig, context
        self._lock = threading.Lock()

    def renew(self, refused: str) -> bool:
        """Whether there is another one now. Many requests are refused at once, and the plugin runs for the first."""
        with self._lock:
            if self.value == refused:
                self.value = token_of(load_configuration(*self._source))
            return self.value != refused


renewed_token = functools.cache(RenewedToken)
