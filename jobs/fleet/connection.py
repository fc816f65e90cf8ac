"""Reaching the server. The namespace, TLS and the API key come from the SDK's own environment configuration."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError, RPCStatusCode

from ...agents.models.failures import cause_of
from ...settings.errors import DreamwardError, InputError

UNREACHED = (RPCError, RuntimeError, TimeoutError)
"""The SDK reports a connection that failed as a RuntimeError."""


def configuration(address: str) -> dict[str, Any]:
    """An empty address would mean the SDK's default server, which nobody has chosen."""
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535 or any(mark in host for mark in "/@ "):
        raise InputError("fleet.bad_address")
    try:
        return {**ClientConfig.load_client_connect_config(), "target_host": address}
    except (RuntimeError, OSError, ValueError) as error:
        # A parser's later lines quote the file, with its key.
        raise InputError("fleet.bad_configuration", cause=cause_of(str(error).partition("\n")[0])) from None


async def connect(configured: dict[str, Any]) -> Client:
    with reaching(configured):
        return await Client.connect(**configured)


@contextmanager
def reaching(configured: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except UNREACHED as error:
        cause = cause_of(error, configured.get("api_key"))
        raise DreamwardError("fleet.unreachable", address=configured["target_host"], cause=cause) from None


@contextmanager
def unless_gone() -> Iterator[None]:
    """Leaves the block if the workflow has ended, or never was."""
    try:
        yield
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND or "Namespace" in error.message:
            raise
