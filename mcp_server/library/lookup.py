"""From what a caller says to the papers they mean."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property

from connector import Dataset
from mcp_server.library.catalog import Catalog, load_catalog
from mcp_server.library.entry import Entry
from mcp_server.library.errors import LibraryError, Unknown
from mcp_server.library.library import Library
from mcp_server.library.models import Coverage, Filters, counted, sentences, some_of
from paperkit.identifiers import parse_arxiv, parse_doi
from paperkit.names import display_name
from paperkit.terms import fold, is_unspaced, squeeze

_NAMED = 8
_SHORTEST_TITLE_PART = 8


class Ambiguous(LibraryError):
    def __init__(self, reference: str, entries: list[Entry]) -> None:
        named = "; ".join(f"{entry.key} ({entry.work.title})" for entry in entries[:_NAMED])
        super().__init__(
            f"{reference[:200]!r} fits {len(entries)} papers: {named}.", remedy="Use a key."
        )


async def get_paper(library: Library, reference: str) -> Entry:
    return find_paper(await load_catalog(library), reference)


def find_paper(
    catalog: Catalog, reference: str, *, trashed: bool = False, exact: bool = False
) -> Entry:
    """By id, key, DOI, arXiv id, file name or title. `exact` admits only an id or a key."""
    reference = reference.strip()
    found = _by_id_or_key(catalog, reference) or ([] if exact else _by_facts(catalog, reference))
    if not found:
        raise _unknown_paper(catalog, reference, exact=exact)
    live = [entry for entry in found if entry.status != "trashed"]
    if not live and not trashed:
        raise Unknown(
            f"The paper {found[0].key!r} is in the trash.",
            remedy="Call `edit_papers` with restore=true to bring it back.",
        )
    if len(live or found) > 1:
        raise Ambiguous(reference, live or found)
    return (live or found)[0]


def _by_id_or_key(catalog: Catalog, reference: str) -> list[Entry]:
    if entry := catalog.get(reference):
        return [entry]
    return catalog.having("key", reference) or catalog.having("key", reference.strip("[@]"))


def _by_facts(catalog: Catalog, reference: str) -> list[Entry]:
    arxiv = parse_arxiv(reference)
    found = (
        catalog.having("doi", parse_doi(reference))
        or catalog.having("arxiv", arxiv.id if arxiv else None)
        or catalog.having("file", re.split(r"[\\/]", reference)[-1])
        or catalog.having("title", reference)
    )
    part = squeeze(reference)
    if found or len(part) * (2 if is_unspaced(part) else 1) < _SHORTEST_TITLE_PART:
        return found
    return [entry for entry in catalog.entries() if part in squeeze(entry.work.title or "")]


def _unknown_paper(catalog: Catalog, reference: str, *, exact: bool) -> Unknown:
    nearest = difflib.get_close_matches(
        reference[:200], [entry.key for entry in catalog.entries()], n=1, cutoff=0.7
    )
    handles = "id or key" if exact else "id, key, DOI, arXiv id, file name or title"
    return Unknown(
        f"No paper has the {handles} {reference[:200]!r}.",
        remedy=f"Did you mean {nearest[0]!r}?" if nearest else "Call `list_papers` to see them.",
    )


def collection_named(catalog: Catalog, reference: str) -> Dataset | None:
    datasets, name = catalog.datasets, reference.strip()
    fitting = [dataset for dataset in datasets if name in (dataset.id, dataset.name)] or [
        dataset for dataset in datasets if dataset.name.casefold() == name.casefold()
    ]
    return min(fitting, key=lambda dataset: dataset.create_time, default=None)


def find_collection(catalog: Catalog, reference: str) -> Dataset:
    if dataset := collection_named(catalog, reference):
        return dataset
    names = ", ".join(sorted(dataset.name for dataset in catalog.datasets)[:30])
    raise Unknown(
        f"No collection has the name or id {reference[:200]!r}.",
        remedy=f"The collections are: {names}." if names else "Add papers to create one.",
    )


@dataclass
class Scope:
    """The papers that a call's filters admit, outside the trash unless it was asked for."""

    catalog: Catalog
    filters: Filters
    entries: list[Entry]
    no_metadata: int

    @cached_property
    def searchable(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.status in ("ready", "indexing")]

    def backend_ids(self) -> tuple[list[str], list[str]]:
        """Dataset ids, and document ids unless the scope is those datasets whole.

        With no datasets there is nothing to ask: the backend reads no ids as "everything".
        """
        entries = self.searchable
        narrowed = Filters(**{**dict(self.filters), "collection": None}).described()
        datasets = sorted({entry.dataset_id for entry in entries})
        return datasets, [entry.id for entry in entries] if narrowed else []

    def coverage(self, note: str | None = None) -> Coverage:
        statuses = [entry.status for entry in self.entries]
        return Coverage(
            searched=statuses.count("ready"),
            indexing=statuses.count("indexing"),
            failed=statuses.count("failed"),
            no_metadata=self.no_metadata,
            note=sentences(note, self._unread()) if self.entries else self.why_empty(),
        )

    def _unread(self) -> str | None:
        keys = [e.key for e in self.entries if e.stored.unread_pages and not e.stored.awaits_ocr]
        said = f"Pages with no readable text were not searched, in {counted(len(keys), 'paper')}"
        return f"{said}: {some_of(keys, _NAMED)}." if keys else None

    def why_empty(self) -> str:
        if described := self.filters.described():
            return f"No paper matches the filters ({described})."
        return "The library is empty. Add papers with `add_papers`."


async def load_scope(library: Library, filters: Filters, *, trashed: bool = False) -> Scope:
    catalog = await load_catalog(library)
    if filters.papers:
        named = (find_paper(catalog, paper, trashed=trashed) for paper in filters.papers)
        entries = list({entry.id: entry for entry in named}.values())
    else:
        entries = list(catalog.entries())
    entries = [entry for entry in entries if (entry.status == "trashed") == trashed]
    if filters.collection:
        dataset = find_collection(catalog, filters.collection)
        entries = [entry for entry in entries if entry.dataset_id == dataset.id]
    if tags := {tag.strip().casefold() for tag in filters.tags}:
        entries = [e for e in entries if tags <= {tag.casefold() for tag in e.stored.tags}]
    if filters.author or filters.year_from is not None or filters.year_to is not None:
        verdicts = [_fits(entry, filters) for entry in entries]
        fitting = [entry for entry, fits in zip(entries, verdicts, strict=True) if fits]
        return Scope(catalog, filters, fitting, verdicts.count(None))
    return Scope(catalog, filters, entries, 0)


def _fits(entry: Entry, filters: Filters) -> bool | None:
    """None when the record lacks what it would take to tell."""
    work, first, last = entry.work, filters.year_from, filters.year_to
    verdicts: list[bool | None] = []
    if filters.author:
        words = re.findall(r"\w+", fold(filters.author))
        names = [fold(display_name(name)) for name in work.authors]
        named = any(all(_starts_word(word, name) for word in words) for name in names)
        verdicts.append(named if names else None)
    if first is not None or last is not None:
        year = work.year
        verdicts.append(None if year is None else (first or year) <= year <= (last or year))
    return False if False in verdicts else None if None in verdicts else True


def _starts_word(word: str, name: str) -> bool:
    """So that "Li" finds Li and Lin, but not Philippe."""
    return word in name if is_unspaced(word) else bool(re.search(rf"\b{re.escape(word)}", name))
