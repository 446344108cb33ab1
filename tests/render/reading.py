"""Reads documents back with tools that had no part in writing them."""

import re
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
import tinyhtml5

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def tidy(text):
    return " ".join(text.replace("\u2060", "").split())


def pdf_pages(path, *options):
    done = subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, text=True, check=True)
    return done.stdout.split("\f")[:-1]


def pdf_words(path):
    """For each page, every word's left, top, right and bottom in points, and its text."""
    done = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, text=True, check=True)
    word = re.compile(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<')
    pages = done.stdout.split("<page ")[1:]
    return [[(*map(float, found[:4]), found[4]) for found in word.findall(page)] for page in pages]


def html_blocks(path):
    """The tag and text of each heading, paragraph, item and cell."""
    main = tinyhtml5.parse(path.read_text(encoding="utf-8"), namespace_html_elements=False).find(".//main")
    tags = {"h1", "h2", "h3", "h4", "h5", "p", "li", "td", "th", "pre", "summary"}
    return [(e.tag, tidy("".join(e.itertext()))) for e in main.iter() if e.tag in tags and e.find("p") is None]


def word_xml(path):
    return ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))


def word_blocks(path):
    """The style and text of each paragraph, apart from the contents."""
    blocks = []
    for paragraph in word_xml(path).iter(f"{W}p"):
        style = paragraph.find(f"{W}pPr/{W}pStyle")
        text = "".join(e.text or " " for e in paragraph.iter() if e.tag in (f"{W}t", f"{W}br"))
        blocks.append(("" if style is None else style.get(f"{W}val"), tidy(text)))
    return [block for block in blocks if not block[0].startswith(("Contents", "TOC"))]


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*quiet, "--no-first-run"])
