"""The routes that start and stop a parse."""

from sqlite3 import Connection, Row

from embedded_backend.api.calls import Arguments, Call, success
from embedded_backend.errors import Refusal
from embedded_backend.ingest import tasks
from embedded_backend.store import chunks, documents
from embedded_backend.store.rows import Json


class Chosen(Arguments):
    document_ids: list[str] = []


def start(call: Call) -> Json:
    """One that is already running is reported, and does not hold back the others."""
    with call.store.db.write() as connection:
        chosen = _chosen(call, connection)
        idle = [document for document in chosen if document["run"] != "RUNNING"]
        for document in idle:
            tasks.start(connection, document)
    call.ingest.wake("parse")
    if len(idle) < len(chosen):
        raise Refusal("Can't parse document that is currently being processed")
    return success({"success_count": len(chosen)})


def stop(call: Call) -> Json:
    with call.store.db.write() as connection:
        chosen = _chosen(call, connection)
        running = [document for document in chosen if document["run"] == "RUNNING"]
        for document in running:
            chunks.remove(connection, document["id"])
            tasks.finish(connection, document, "CANCEL", "Stopped on request.")
    if len(running) < len(chosen):
        raise Refusal("Can't stop parsing document that has not started or already completed")
    return success({"success_count": len(chosen)})


def _chosen(call: Call, connection: Connection) -> list[Row]:
    dataset = call.dataset(connection)
    ids = call.body(Chosen).document_ids
    if not ids:
        raise Refusal("`document_ids` is required")
    return documents.find(connection, dataset["id"], ids)
