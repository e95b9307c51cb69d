"""One paper of the library: a backend document, and the record on it."""

import re
import time
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from connector import Dataset, Document
from mcp_server.library.models import Described, Record, Status, some_of
from mcp_server.library.records import Stored, from_fields
from paperkit.model import Work
from paperkit.names import cite_key, display_name

LOCATION = "pincite"
_OUR_LOCATION = re.compile(rf"{LOCATION}/([0-9a-f]{{64}})/")
_PAGES_NAMED = 12
_ADD_SECONDS = 300  # An upload whose parse has not begun by then was cut short.


@dataclass(slots=True)
class Entry:
    document: Document
    dataset: Dataset
    stored: Stored
    has_record: bool
    """False for a document that came by other means, or whose add was cut short."""
    digest: str | None
    """The SHA-256 under which we uploaded it. It is in the location from the first moment."""

    id: str = field(init=False)
    dataset_id: str = field(init=False)
    status: Status = field(init=False)

    def __post_init__(self) -> None:
        # Not properties, since a search reads them for every paper in the library.
        self.id, self.dataset_id, self.status = self.document.id, self.dataset.id, self._status()

    @classmethod
    def of(cls, document: Document, dataset: Dataset) -> "Entry":
        stored = from_fields(document.meta_fields)
        ours = _OUR_LOCATION.match(document.location)
        digest = ours[1] if ours else None
        return cls(document, dataset, stored or _stand_in(document), stored is not None, digest)

    @property
    def key(self) -> str:
        return self.stored.key

    @property
    def work(self) -> Work:
        return self.stored.work

    @property
    def age_order(self) -> tuple[int, str]:
        """Sorts the oldest first, the same way in every process."""
        return self.document.create_time, self.id

    @property
    def keywords(self) -> list[str]:
        return self.work.keywords or self.stored.found_keywords

    @property
    def has_pages(self) -> bool:
        """RAGFlow makes up positions for every other format."""
        return self.document.name.lower().endswith(".pdf")

    def _status(self) -> Status:
        document = self.document
        if self.stored.trashed or not document.enabled:
            return "trashed"
        being_added = self.digest and time.time() - document.update_time / 1000 < _ADD_SECONDS
        if document.run == "RUNNING" or (document.run == "UNSTART" and being_added):
            return "indexing"
        return "ready" if document.run == "DONE" and document.chunk_count else "failed"

    @property
    def note(self) -> str | None:
        """Why it failed, what is under way, or which pages a search cannot see."""
        lines = (self.document.progress_msg or "").strip().splitlines()
        last = lines[-1][:400] if lines else None
        if self.status == "indexing":
            return last
        if self.status == "failed":
            cause = {"DONE": "No text was found in it.", "UNSTART": "It was never indexed."}.get(
                self.document.run, last or "Indexing stopped."
            )
            return f"{cause} To retry, call `edit_papers` with reindex=true."
        if self.stored.awaits_ocr:
            return "Its record lacks what OCR found. If that lasts, add the file again."
        if unread := self.stored.unread_pages:
            noun = "page" if len(unread) == 1 else "pages"
            named = some_of(unread, _PAGES_NAMED)
            return f"Not searched, as no text could be read there: {noun} {named}."
        return None

    def record(self) -> Record:
        return Record(**self.record_fields())

    def described(self) -> Described:
        return Described(**self.described_fields())

    def described_fields(self) -> dict[str, Any]:
        return {**self.record_fields(), "abstract": self.work.abstract, "keywords": self.keywords}

    def record_fields(self) -> dict[str, Any]:
        work, stored = self.work, self.stored
        bibliographic = Record.model_fields.keys() & Work.__slots__
        return {
            **{name: getattr(work, name) for name in bibliographic},
            "id": self.id,
            "key": stored.key,
            "authors": [display_name(name) for name in work.authors] or None,
            "collection": self.dataset.name,
            "tags": stored.tags,
            "file": stored.file,
            "pages": stored.pages,
            "content": stored.content,
            "status": self.status,
            "note": self.note,
        }


def _stand_in(document: Document) -> Stored:
    """What can be said of a document without a record. Its key lasts as long as its id."""
    fields = document.meta_fields
    title, year = fields.get("title"), str(fields.get("year", ""))
    authors = fields.get("authors") or fields.get("author") or []
    work = Work(
        title=title if isinstance(title, str) else None,
        authors=[str(name) for name in authors] if isinstance(authors, list) else [str(authors)],
        year=int(year) if re.fullmatch(r"[12][0-9]{3}", year) else None,
    )
    key = f"{cite_key(Work(), PurePosixPath(document.name).stem)}-{document.id[:8]}"
    return Stored(key=key, work=work, file=document.name)
