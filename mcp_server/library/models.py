"""The shapes that results share. A model gives both the structured content and the text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["indexing", "ready", "failed", "trashed"]
Content = Literal["full", "abstract", "none"]
_AUTHORS_NAMED = 30


class Model(BaseModel):
    # Validators are built on first use, which keeps them out of start-up.
    model_config = ConfigDict(defer_build=True)


class FileLink(Model):
    """A file that a tool made."""

    name: str
    uri: str
    mime_type: str
    size: int
    path: str | None = None
    """Only for a caller on this machine."""

    def line(self) -> str:
        return f"{self.name} ({self.size:,} bytes): {self.path or self.uri}"


@dataclass(frozen=True, slots=True)
class Picture:
    data: bytes
    mime_type: str = "image/jpeg"


class Result(Model):
    """What a tool returns. Clients show the text or the data, so each must be complete."""

    def as_data(self) -> dict[str, Any] | None:
        return self.model_dump(mode="json", exclude_none=True)

    def as_text(self) -> str:
        return json.dumps(self.as_data(), ensure_ascii=False)

    def attachments(self) -> Sequence[FileLink | Picture]:
        return ()


def quoted(text: str) -> str:
    """Mark a paper's words as data. Nothing inside them can end the quotation."""
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def sentences(*parts: str | None) -> str | None:
    """Those that are given, as one note."""
    return " ".join(filter(None, parts)) or None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clipped(text: str, most: int) -> str:
    """On one line, and in at most so many characters."""
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def some_of(items: Sequence[object], most: int, separator: str = ", ") -> str:
    """The first few, and how many more there are."""
    named = separator.join(map(str, items[:most]))
    return f"{named} and {len(items) - most} more" if len(items) > most else named


class Filters(Model):
    collection: str | None = Field(None, description="Collection name or id.")
    papers: list[str] = Field([], description="Cite keys, ids, DOIs or titles.")
    tags: list[str] = Field([], description="Only papers with all these tags.")
    author: str | None = Field(None, description="Part of a name.")
    year_from: int | None = None
    year_to: int | None = None

    def described(self) -> str:
        """The filters that are set, in words; empty when the scope is the whole library."""
        values = ((name, getattr(self, name)) for name in Filters.model_fields)
        return ", ".join(f"{name}={value!r}" for name, value in values if value not in (None, []))


class Record(Result):
    id: str
    key: str
    title: str | None = None
    authors: list[str] | None = None
    year: int | None = None
    type: str | None = None
    venue: str | None = None
    volume: str | None = None
    issue: str | None = None
    page_range: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    arxiv_version: int | None = None
    collection: str
    tags: list[str]
    file: str | None = None
    pages: int | None = None
    content: Content
    status: Status
    note: str | None = None
    """Why it failed, what is still under way, or which pages have no text."""

    def as_text(self) -> str:
        facts = {
            "authors": some_of(self.authors or [], _AUTHORS_NAMED, "; "),
            "year": self.year,
            "type": self.type,
            "venue": self.venue,
            "volume": self.volume,
            "issue": self.issue,
            "page range": self.page_range,
            "DOI": self.doi,
            "arXiv": self.arxiv_id and self.arxiv_id + _version(self.arxiv_version),
            "collection": self.collection,
            "tags": ", ".join(self.tags),
            "file": self.file,
            "pages": self.pages,
            "content": self.content,
            "status": self.status,
            "note": self.note,
            "id": self.id,
        }
        known = " | ".join(f"{name}: {value}" for name, value in facts.items() if value)
        return f"[@{self.key}] {self.title or '(no title found)'}\n{known}"


def _version(number: int | None) -> str:
    return f"v{number}" if number else ""


class Described(Record):
    """A record with what the paper is about."""

    abstract: str | None = None
    keywords: list[str] = []

    def as_text(self) -> str:
        lines = [super().as_text()]
        if self.keywords:
            lines.append("Keywords: " + ", ".join(self.keywords))
        if self.abstract:
            lines.append("Abstract:\n" + quoted(self.abstract))
        return "\n".join(lines)


class Passage(Model):
    paper_id: str
    key: str
    title: str | None = None
    file: str | None = None
    page: int | None = None
    page_end: int | None = None
    page_label: str | None = None
    section: str | None = None
    text: str
    score: float

    def citation(self) -> str:
        if self.page is None:
            return f"[@{self.key}]"
        if self.page_end not in (None, self.page):
            return f"[@{self.key}, pp. {self.page}-{self.page_end}]"
        return f"[@{self.key}, p. {self.page}]"

    def as_text(self) -> str:
        differs = self.page_label not in (None, str(self.page))
        facts = (
            self.title,
            self.section and f"section: {self.section}",
            differs and f"printed page {self.page_label}",
            self.file,
        )
        source = " | ".join(fact for fact in facts if fact)
        return f"{self.citation()} {source}\n{quoted(self.text)}"


class Coverage(Model):
    """What a search could see, counted in papers."""

    searched: int = 0
    indexing: int = 0
    failed: int = 0
    no_metadata: int = 0
    """Left out because they lack the author or year that a filter asks about."""
    note: str | None = None

    def as_text(self) -> str:
        parts = [f"Searched {counted(self.searched, 'paper')}."]
        if self.indexing:
            parts.append(f"{self.indexing} still indexing, so not fully searched.")
        if self.failed:
            parts.append(f"{self.failed} failed to index (see `list_papers`, status=failed).")
        if self.no_metadata:
            parts.append(f"{self.no_metadata} left out for lack of an author or year.")
        return " ".join([*parts, *filter(None, [self.note])])
