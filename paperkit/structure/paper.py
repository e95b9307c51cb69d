"""The steps from a PDF's sheets to a `Paper`, in order."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from paperkit.model import Paper, Work
from paperkit.structure.abstract import abstract_text, close_abstract, mark_abstract
from paperkit.structure.blocks import write_blocks
from paperkit.structure.byline import read_authors, separate_byline
from paperkit.structure.columns import read_columns
from paperkit.structure.front import mark_front
from paperkit.structure.headings import mark_headings
from paperkit.structure.imprint import read_imprint
from paperkit.structure.keywords import read_keywords
from paperkit.structure.kinds import mark_floats, mark_small_print
from paperkit.structure.margins import strip_margins
from paperkit.structure.model import HAS_CJK, Bookmark, Paragraph, Sheet, Style
from paperkit.structure.opening import Opening, find_opening
from paperkit.structure.paragraphs import gather_paragraphs
from paperkit.structure.references import mark_references
from paperkit.structure.run_ins import separate_headings
from paperkit.structure.scans import even_out_sizes
from paperkit.structure.title import in_title_case, separate_fields, title_text
from paperkit.structure.typography import body_style, measure_typography
from paperkit.structure.wording import Speller, mend_glyphs
from paperkit.terms import squeeze


def build_paper(
    sheets: Sequence[Sheet], bookmarks: Sequence[Bookmark] = (), stated_title: str = ""
) -> Paper:
    even_out_sizes(sheets)
    mend_glyphs([line for sheet in sheets for line in sheet.lines + sheet.sideways])
    body = body_style([line for sheet in sheets for line in sheet.lines])
    strip_margins(sheets, body)
    pages = _lay_out(sheets, body)
    opening = find_opening(pages, sheets, body, stated_title)
    for paragraph in opening.title:
        paragraph.kind = "title"
    own_sheets = sheets[opening.covers :]
    paragraphs = [paragraph for page in pages[opening.covers :] for paragraph in page]
    paragraphs = list(separate_headings(paragraphs, body))
    speller = Speller(line.text for paragraph in paragraphs for line in paragraph.lines)

    work = _read_front(paragraphs, opening, body, speller, page_count=len(pages))
    if work.title:
        work.title = in_title_case(work.title, stated_title, paragraphs)
    mark_headings(paragraphs, body, bookmarks)
    close_abstract(paragraphs)
    paragraphs = mark_references(paragraphs)
    for number, page in groupby(paragraphs, lambda paragraph: paragraph.page):
        mark_small_print(list(page), sheets[number - 1], body)
    read_imprint(work, paragraphs, opening, own_sheets, speller)
    for sheet in sheets[: opening.covers]:
        sheet.page.label = None
    blocks = write_blocks(paragraphs, own_sheets, speller)
    return Paper(work, blocks, [sheet.page for sheet in sheets])


def _lay_out(sheets: Sequence[Sheet], body: Style) -> list[list[Paragraph]]:
    columns = [read_columns(sheet) for sheet in sheets]
    typography = measure_typography((column for page in columns for column in page), body)
    pages: list[list[Paragraph]] = []
    for sheet, page in zip(sheets, columns, strict=True):
        paragraphs = [
            paragraph
            for column in page
            for paragraph in gather_paragraphs(column, typography, sheet.scanned)
        ]
        mark_floats(paragraphs, sheet, body)
        pages.append(paragraphs if pages else separate_byline(separate_fields(paragraphs)))
    return pages


def _read_front(
    paragraphs: list[Paragraph], opening: Opening, body: Style, speller: Speller, page_count: int
) -> Work:
    # A thesis has several pages of formalities before its abstract.
    last_page = opening.covers + 3 + min(page_count // 10, 9)
    early = list(takewhile(lambda one: one.page <= last_page, paragraphs))
    title = opening.title
    # A Chinese paper has an English abstract and keywords too, which may come first.
    chinese = title and HAS_CJK.search(title[0].text)
    own = [one for one in early if not chinese or HAS_CJK.search(one.text)]
    abstract = [line.text for one in mark_abstract(own, title, body) for line in one.lines]
    work = Work(abstract=abstract_text(speller.join(abstract)) or None)
    work.keywords = read_keywords(own, speller)
    if title:
        page = [one for one in opening.cover + early if one.page == title[0].page]
        work.title, work.authors = title_text(title, speller), read_authors(page, title)
        mark_front(page, title, body)
        again = {squeeze(text) for text in (work.title, *work.authors)}
        for paragraph in early:  # They may come again, after a title page.
            if paragraph.kind == "text" and squeeze(paragraph.text) in again:
                paragraph.kind = "front"
    return work
