"""corpus.py CACHE: writes the corpus below CACHE unless it is there, and prints its folder.

The same seed, prose and package versions give the same bytes. manifest.json lists each folder's files with their
pages and a reference that ends the text, by which a run can tell that a file was read to its end.
"""
import hashlib
import io
import json
import os
import random
import re
import sys
import textwrap
import zipfile
from datetime import datetime
from email import policy
from email.message import EmailMessage
from pathlib import Path

import docx
import reportlab
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

SEED, DOCUMENTS = os.environ.get("SEED", "1"), int(os.environ.get("DOCUMENTS", 120))
PACK = Path(__file__).resolve().parents[3] / "packs/generic"
FONT = str(Path(reportlab.__file__).parent / "fonts/Vera.ttf")
SIZE, LEADING, MARGIN, COLUMNS, ROWS, DPI = 11, 19, 62, 76, 37, 200
EPOCH = datetime(2026, 1, 1)


def prose():
    """The English texts of the file that PROSE names, or else the generic pack's English prose without its labels."""
    if path := os.environ.get("PROSE"):
        return [e["text"] for e in json.loads(Path(path).read_text("utf-8")) if e.get("language") == "en" and "text" in e]
    lines = (line for file in PACK.glob("*/prose-en.txt") for line in file.read_text("utf-8").splitlines())
    unlabelled = (re.sub(r"\{[^{}=]*=([^{}]*)\}", r"\1", line) for line in lines)
    return [line for line in unlabelled if not re.search(r"^#|[{}]", line)]


def sentences(texts):
    found = {s for text in texts for s in re.split(r"\n|(?<=[a-z]{3}[.?])\s+", text)}
    return sorted(s for s in found if len(s.split()) >= 6 and s.endswith((".", "?")) and max(s) <= "\xff")


def layout(paragraphs):
    lines = [line for paragraph in paragraphs for line in [*textwrap.wrap(paragraph, COLUMNS), ""]][:-1]
    return [lines[i:i + ROWS] for i in range(0, len(lines), ROWS)]


def compose(rng, stock, pages, reference):
    """As many paragraphs of shuffled sentences, with new digits, as fit on that many pages."""
    body, ending = [], f"Our reference is {reference}"
    while True:
        paragraph = re.sub(r"\d", lambda _: str(rng.randint(1, 9)), " ".join(rng.sample(stock, rng.randint(2, 5))))
        if len(layout([*body, paragraph, ending])) > pages:
            return [*body, ending]
        body.append(paragraph)


def pdf(paragraphs, rng):
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=A4, invariant=1, pageCompression=1)
    for page in layout(paragraphs):
        canvas.setFont("Vera", SIZE)
        for row, line in enumerate(page):
            canvas.drawString(MARGIN, A4[1] - MARGIN - (row + 1) * LEADING, line)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def scan(paragraphs, rng):
    """A PDF of one greyscale JPEG, slightly skewed, blurred and dusty."""
    scale = DPI / 72
    page = Image.new("L", (round(A4[0] * scale), round(A4[1] * scale)), 248)
    draw, face = ImageDraw.Draw(page), ImageFont.truetype(FONT, round(SIZE * scale))
    for row, line in enumerate(layout(paragraphs)[0]):
        draw.text((MARGIN * scale, (MARGIN + row * LEADING) * scale), line, font=face, fill=30)
    for _ in range(300):
        x, y = rng.randrange(page.width), rng.randrange(page.height)
        draw.ellipse((x, y, x + 1, y + 1), fill=rng.randrange(90, 210))
    page = page.rotate(rng.uniform(-1, 1), Image.BICUBIC, fillcolor=248).filter(ImageFilter.GaussianBlur(0.6))
    jpeg, out = io.BytesIO(), io.BytesIO()
    page.save(jpeg, "JPEG", dpi=(DPI, DPI), quality=60)
    canvas = Canvas(out, pagesize=A4, invariant=1)
    canvas.drawImage(ImageReader(io.BytesIO(jpeg.getvalue())), 0, 0, *A4)
    canvas.save()
    return out.getvalue()


def word(paragraphs, rng):
    document, saved, out = docx.Document(), io.BytesIO(), io.BytesIO()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(out, "w") as target:  # Repacked to drop the clock's time.
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name, EPOCH.timetuple()[:6]), source.read(name), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def mail(paragraphs, rng):
    message = EmailMessage(policy=policy.SMTP)
    message["From"], message["To"] = f"customer{rng.randrange(1000)}@example.org", "claims@example.com"
    message["Subject"], message["Date"] = textwrap.shorten(paragraphs[0], 50, placeholder=""), EPOCH
    message["Message-ID"] = f"<{rng.getrandbits(64):x}@example.org>"
    message.set_content("\n\n".join(paragraphs) + "\n", charset="utf-8", cte="quoted-printable")
    return message.as_bytes()


KINDS = {"pdf": (pdf, "pdf"), "scan": (scan, "pdf"), "docx": (word, "docx"), "eml": (mail, "eml")}
FOLDERS = {  # The kind and the pages of each file.
    "warm-up": [("pdf", 2)],
    "pdf": [("pdf", 2 + i % 5) for i in range(200)],
    "docx": [("docx", 1 + i % 3) for i in range(200)],
    "eml": [("eml", 1)] * 200,
    "scan": [("scan", 1)] * 12,
    "mixed": [(("pdf", "docx", "eml")[i % 3], (1, 2, 1, 3)[i % 4]) for i in range(DOCUMENTS)],
}


def write(stock, destination):
    reportlab.rl_config.useA85 = 0
    pdfmetrics.registerFont(TTFont("Vera", FONT))
    manifest = {folder: [] for folder in FOLDERS}
    for folder, files in FOLDERS.items():
        (destination / folder).mkdir(parents=True, exist_ok=True)
        for number, (kind, pages) in enumerate(files):
            rng, (render, extension) = random.Random(f"{SEED}/{folder}/{number}"), KINDS[kind]
            name, reference = f"{folder}/{number:03}.{extension}", str(rng.randrange(10**7, 10**8))
            (destination / name).write_bytes(render(compose(rng, stock, pages, reference), rng))
            manifest[folder].append({"file": name, "pages": pages, "reference": reference})
    (destination / "manifest.json").write_text(json.dumps(manifest, indent=1))


stock = sentences(prose())
recipe = hashlib.sha256(repr((DOCUMENTS, stock, Path(__file__).read_bytes())).encode()).hexdigest()[:12]
destination = Path(sys.argv[1]) / f"corpus-{SEED}-{recipe}"
if not (destination / "manifest.json").exists():
    write(stock, destination)
print(destination)
