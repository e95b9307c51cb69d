"""Small PDFs for tests. They use the standard fonts, so they need none from the system."""

import io
import re
import textwrap
from dataclasses import dataclass

from paperkit.pdf import open_pdf, render_page

WIDTH, HEIGHT, MARGIN = 612, 792, 72
HEADING = re.compile(r"#+ ")
FONTS = {"regular": "Helvetica", "bold": "Helvetica-Bold", "italic": "Helvetica-Oblique"}
CHINESE_FONT = (
    "<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H "
    "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light "
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >> /DW 1000 /W [1 95 500] "
    "/FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 /ItalicAngle 0 "
    "/FontBBox [0 -200 1000 900] /Ascent 880 /Descent -120 /CapHeight 880 /StemV 80 >> >>] >>"
)


@dataclass
class Text:
    """One string, with its baseline `y` points from the top of the page."""

    text: str
    x: float = MARGIN
    y: float = MARGIN
    size: float = 10
    font: str = "regular"

    def operators(self):
        try:
            font, codes = self.font, self.text.encode("cp1252")
        except UnicodeEncodeError:
            font, codes = "chinese", self.text.encode("utf-16-be")
        return f"BT /{font} {self.size} Tf {self.x} {HEIGHT - self.y} Td <{codes.hex()}> Tj ET"


def make_pdf(pages, title=None):
    """A page for each string. Each line is a paragraph, and one that starts `# ` a heading.

    `title` is printed large on the first page. Chinese is set in a font that is not embedded.
    """
    return draw_pdf([flow(page, title=None if n else title) for n, page in enumerate(pages)])


def make_scan(pages):
    """The pages of `make_pdf` as pictures, with no text layer."""
    data = make_pdf(pages)
    first, *rest = (render_page(data, n + 1, 150).convert("L") for n in range(len(pages)))
    scan = io.BytesIO()
    first.save(scan, "PDF", resolution=150, save_all=True, append_images=rest)
    return scan.getvalue()


def flow(text, *, title=None, x=MARGIN, y=MARGIN, width=WIDTH - 2 * MARGIN, size=10):
    """Set paragraphs in one column, as a list of `Text`."""
    paragraphs = [(title, size * 1.8, "bold")] if title else []
    for line in filter(str.strip, text.splitlines()):
        if marks := HEADING.match(line):
            scale = 1.3 if marks[0] == "# " else 1.1
            paragraphs.append((line[marks.end() :], size * scale, "bold"))
        else:
            paragraphs.append((line, size, "regular"))
    texts = []
    for paragraph, points, font in paragraphs:
        letter_width = points * (1 if re.search("[一-鿿]", paragraph) else 0.5)
        for line in textwrap.wrap(paragraph, int(width / letter_width), break_on_hyphens=False):
            texts.append(Text(line, x, y, points, font))
            y += points * 1.2
        y += size
    assert y < HEIGHT + 2 * size, "The text does not fit on one page."
    return texts


def draw_pdf(pages, *, catalog="", page_keys="", info=""):
    """Each page is a list of `Text` and raw operators, drawn in that order.

    `catalog`, `page_keys` and `info` are raw entries for those dictionaries. Page n, counted
    from 1, is object 2 + 2n.
    """
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{base} /Encoding /WinAnsiEncoding >> "
        for name, base in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 {WIDTH} {HEIGHT}] "
        f"/Resources << /Font << {fonts} /chinese {CHINESE_FONT} >> >> >>",
        f"<< {info} >>",
    ]
    for items in pages:
        stream = "\n".join(item if isinstance(item, str) else item.operators() for item in items)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R {page_keys} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    return assemble(objects, trailer="/Info 3 0 R")


def assemble(objects, trailer=""):
    """A PDF file of these objects, numbered from 1. The first is the catalog."""
    file = io.BytesIO()
    file.write(b"%PDF-1.4\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{file.tell():010} 00000 n \n"
        file.write(f"{number} 0 obj\n{body}\nendobj\n".encode("latin-1"))
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{file.tell()}"
    file.write(f"{table}{end}\n%%EOF\n".encode("latin-1"))
    return file.getvalue()


def joined(*pdfs):
    output = io.BytesIO()
    with open_pdf(pdfs[0]) as whole:
        for data in pdfs[1:]:
            with open_pdf(data) as part:
                whole.import_pages(part)
        whole.save(output)
    return output.getvalue()


def text_of(pdf):
    """As PDFium alone reads it, on one line."""
    with open_pdf(pdf) as document:
        return " ".join(" ".join(p.get_textpage().get_text_range() for p in document).split())
