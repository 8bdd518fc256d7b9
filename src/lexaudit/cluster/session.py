"""Joining a Ray cluster, or starting a private one on this machine."""

import logging
import os
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from lexaudit.core.errors import IncompleteError, InputError, first_line, require_extra

_users = 0


@contextmanager
def ray_session(address: str) -> Iterator[Any]:
    """Give the connected `ray` module. A connection that the caller made is used and left open."""
    global _users
    require_extra("ray", "ray")
    if address == "local" and "ray" not in sys.modules:
        # Read once, at import. Without a token, any user of this machine could submit code.
        os.environ.setdefault("RAY_AUTH_MODE", "token")
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    import ray

    if ray.is_initialized() and not _users:
        yield ray
        return
    if not _users:
        _connect(ray, address)
    _users += 1
    try:
        yield ray
    finally:
        _users -= 1
        if not _users:
            ray.shutdown()


@contextmanager
def private_node() -> Iterator[None]:
    """A Ray node started in this block listens on loopback, and contacts no one."""
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage reports off, this process asks the cloud metadata
        # addresses who hosts it. Ray has no setting for that, and nothing here needs the process.
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _connect(ray: Any, address: str) -> None:
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address not in ("local", "auto"):
        _require_listener(address)
    try:
        if address == "local":
            with private_node():
                ray.init("local", include_dashboard=False, object_store_memory=2**28, **quiet)
        else:
            ray.init(address, **quiet)
    except Exception as error:
        raise IncompleteError(
            f"The Ray cluster '{address}' cannot be used ({first_line(error)}); check it with "
            "`ray status`, and that it runs the same Ray and Python as this machine."
        ) from error


def _require_listener(address: str) -> None:
    """Ray would retry a mistyped address for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise InputError(f"--ray is '{address}'; give HOST:PORT, auto or local.")
    try:
        socket.create_connection((host, port), timeout=10).close()
    except OSError as error:
        raise IncompleteError(
            f"No Ray cluster answers at {address} ({first_line(error)}); check the address."
        ) from None
