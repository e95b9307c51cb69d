"""Correct, tag, move, trash, restore and purge papers."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from anyio import to_thread

from mcp_server.library import writing
from mcp_server.library.catalog import Catalog, load_catalog
from mcp_server.library.entry import Entry
from mcp_server.library.errors import LibraryError
from mcp_server.library.intake.incoming import digest_of
from mcp_server.library.intake.indexing import index
from mcp_server.library.library import Library
from mcp_server.library.lookup import find_collection, find_paper
from mcp_server.library.models import Model, Record, Result, counted
from mcp_server.library.paper_cache import forget_cached
from mcp_server.library.reading import original
from mcp_server.library.records import Stored, distinct
from paperkit.identifiers import parse_arxiv, parse_doi
from paperkit.names import display_name, parse_name

_OF_ONE_PAPER = ("key", "title", "doi", "arxiv_id", "abstract")
_KEY = re.compile(r"\w(?:[\w:.+/-]*\w)?")


@dataclass(slots=True)
class Edit:
    fields: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """New values for `key`, `tags` and the fields of a `Work`. An empty one clears its field."""
    add_tags: Sequence[str] = ()
    remove_tags: Sequence[str] = ()
    move_to: str | None = None
    restore: bool = False
    reindex: bool = False


class Edited(Result):
    papers: list[Record]
    previous: list[dict[str, Any]]
    """For each paper, its id and the old value of every field that changed."""

    def as_text(self) -> str:
        return "\n\n".join(
            f"{record.as_text()}\nBefore: {_old_values(old)}"
            for record, old in zip(self.papers, self.previous, strict=True)
        )


def _old_values(old: Mapping[str, Any]) -> str:
    changed = (f"{name}={value!r}" for name, value in old.items() if name != "id")
    return ", ".join(changed) or "the same."


async def edit(library: Library, references: Sequence[str], change: Edit) -> Edited:
    await library.require_writes()
    catalog = await load_catalog(library)
    entries = _distinct_papers(catalog, references, exact=False)
    fields = _checked(catalog, entries, change.fields)
    edited = Edited(papers=[], previous=[])
    for entry in entries:
        before = _editable_fields(entry)
        async with catalog.writing:
            entry = writing.current(catalog, entry.id)
            if (stored := _changed(entry.stored, fields, change)) != entry.stored:
                entry = await writing.save(library, catalog, entry, stored)
        if change.restore and entry.status == "trashed":
            entry = await writing.set_trashed(library, catalog, entry, trashed=False)
        if change.move_to:
            entry = await _move(library, catalog, entry, change.move_to)
        if change.reindex:
            entry = await _reindex(library, catalog, entry)
        after = _editable_fields(entry)
        old = {name: value for name, value in before.items() if after[name] != value}
        old.pop("note", None)
        edited.papers.append(entry.record())
        edited.previous.append({"id": before["id"], **old})
    return edited


def _editable_fields(entry: Entry) -> dict[str, Any]:
    """In a form that undoes an edit when it is sent back."""
    authors = [
        shown if parse_name(shown := display_name(name)) == parse_name(name) else name
        for name in entry.work.authors
    ]
    return {**entry.described_fields(), "authors": authors or None}


def _distinct_papers(catalog: Catalog, references: Sequence[str], *, exact: bool) -> list[Entry]:
    """All are found before any is changed."""
    found = [find_paper(catalog, name, trashed=True, exact=exact) for name in references]
    return list({entry.id: entry for entry in found}.values())


def _checked(catalog: Catalog, entries: list[Entry], given: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict(given)
    if len(entries) > 1 and (own := [name for name in _OF_ONE_PAPER if fields.get(name)]):
        raise LibraryError(
            f"{len(entries)} papers cannot share one {own[0]}.", remedy="Edit them one by one."
        )
    if key := fields.get("key"):
        if not _KEY.fullmatch(key):
            raise LibraryError(
                f"{key[:100]!r} would not work as a cite key.",
                remedy="Use letters and digits, with any of _ - : . + / between them.",
            )
        if writing.free_key(catalog, key, entries[0].id) != key:
            raise LibraryError(f"Another paper has the key {key!r}.", remedy="Choose another.")
    if doi := fields.get("doi"):
        fields["doi"] = parse_doi(doi)
        if not fields["doi"]:
            raise LibraryError(f"{doi[:100]!r} is not a DOI.", remedy="One looks like 10.1000/xyz.")
    if "arxiv_id" in fields:
        arxiv = parse_arxiv(fields["arxiv_id"] or "")
        if fields["arxiv_id"] and not arxiv:
            raise LibraryError("That is not an arXiv id.", remedy="One looks like 1706.03762.")
        fields["arxiv_id"], fields["arxiv_version"] = arxiv or (None, None)
    return fields


def _changed(stored: Stored, fields: Mapping[str, Any], change: Edit) -> Stored:
    of_work = {name: value for name, value in fields.items() if name not in ("key", "tags")}
    if "authors" in of_work:
        # A name that comes back as it was shown keeps its parts: García Márquez is one surname.
        held = {display_name(name): name for name in stored.work.authors}
        of_work["authors"] = [held.get(name, name) for name in of_work["authors"]]
    unwanted = {tag.strip().casefold() for tag in change.remove_tags}
    tags = distinct([*fields.get("tags", stored.tags), *change.add_tags])
    changed = dataclasses.replace(
        stored,
        work=dataclasses.replace(stored.work, **of_work),
        corrected=sorted({*stored.corrected, *of_work}),
        tags=[tag for tag in tags if tag.casefold() not in unwanted],
    )
    return changed.rekeyed(fields["key"]) if fields.get("key") else changed


async def _move(library: Library, catalog: Catalog, entry: Entry, collection: str) -> Entry:
    """RAGFlow cannot move a document. So copy it, and delete the first once the copy is indexed."""
    _refuse_if_trashed(entry)
    async with catalog.writing:
        dataset = await writing.ensure_collection(library, catalog, collection)
        if dataset.id == entry.dataset_id:
            return entry
        data = await original(library, entry)
        digest = entry.digest or await digest_of(data)
        copy_id = await writing.upload(library, catalog, dataset, entry.document.name, data, digest)
        stored = dataclasses.replace(entry.stored, replaces=[entry.id, *entry.stored.replaces])
        copy = await writing.save(library, catalog, writing.current(catalog, copy_id), stored)
    return await index(library, copy)


async def _reindex(library: Library, catalog: Catalog, entry: Entry) -> Entry:
    _refuse_if_trashed(entry)
    await to_thread.run_sync(forget_cached, library, entry)
    if entry.has_record and entry.stored.unread_pages:
        stored = dataclasses.replace(entry.stored, awaits_ocr=True)
        entry = await writing.save(library, catalog, entry, stored)
    return await index(library, entry, again=True)


def _refuse_if_trashed(entry: Entry) -> None:
    if entry.status == "trashed":
        raise LibraryError(f"{entry.key!r} is in the trash.", remedy="Add restore=true.")


class Trashed(Model):
    id: str
    key: str
    title: str | None = None


class Removed(Result):
    trashed: list[Trashed]
    removed_collection: str | None = None

    def as_text(self) -> str:
        lines = [f"- [@{paper.key}] {paper.title or ''} (id {paper.id})" for paper in self.trashed]
        if lines:
            lines.insert(0, f"Moved {counted(len(lines), 'paper')} to the trash:")
            lines.append("`edit_papers` with restore=true brings a paper back.")
        if self.removed_collection:
            lines.append(f"Removed the empty collection {self.removed_collection!r}.")
        return "\n".join(lines)


async def remove(library: Library, references: Sequence[str], collection: str | None) -> Removed:
    if bool(references) == bool(collection):
        raise LibraryError(
            "Give either `papers` or `collection`.",
            remedy="Papers go to the trash by id or key; a collection is removed only when empty.",
        )
    await library.require_writes()
    catalog = await load_catalog(library)
    if collection:
        return Removed(trashed=[], removed_collection=await _drop(library, catalog, collection))
    trashed = []
    for entry in _distinct_papers(catalog, references, exact=True):
        await writing.set_trashed(library, catalog, entry, trashed=True)
        trashed.append(Trashed(id=entry.id, key=entry.key, title=entry.work.title))
    return Removed(trashed=trashed)


async def _drop(library: Library, catalog: Catalog, collection: str) -> str:
    dataset = find_collection(catalog, collection)
    if held := sum(entry.dataset_id == dataset.id for entry in catalog.entries()):
        raise LibraryError(
            f"The collection {dataset.name!r} holds {counted(held, 'paper')}, its trash included.",
            remedy="Move them, or remove them and run `pincite purge`.",
        )
    await library.backend.delete_datasets([dataset.id])
    return dataset.name


async def in_trash(library: Library) -> list[Entry]:
    """Only what we put there: a document that was disabled by other means is not ours to purge."""
    return [entry for entry in (await load_catalog(library)).entries() if entry.stored.trashed]


async def purge(library: Library, entries: Sequence[Entry]) -> None:
    await library.require_writes()
    catalog = await load_catalog(library)
    for entry in entries:
        if (now := catalog.get(entry.id)) and now.stored.trashed:
            for document in (*catalog.superseded_by(now), now):
                await writing.delete(library, catalog, document)
                await to_thread.run_sync(forget_cached, library, document)
