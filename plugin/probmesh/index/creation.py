"""Creates an index unless it exists, so that several commands may try at once."""

from typing import Any

from probmesh.engine.connection import Connection, describe_failure
from probmesh.errors import EngineError


def create_if_absent(connection: Connection, **request: Any) -> None:
    with connection.errors():
        response = connection.client.options(ignore_status=400).indices.create(**request)
    if response.meta.status == 400 and "already_exists" not in (failure := describe_failure(response.body)):
        raise EngineError(f"cannot create the index {request['index']}: {failure}")


def create_hidden_index(connection: Connection, name: str, mappings: dict[str, Any]) -> None:
    settings = {"hidden": True, "auto_expand_replicas": "0-1"}
    create_if_absent(connection, index=name, settings=settings, mappings=mappings)
