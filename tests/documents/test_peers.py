"""The readers find the words that pandoc, pdftotext and a browser find in generated documents."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter

import pytest
from support.browser import chromium, find_chromium
from support.reading import assert_placed, parsed, texts

SEEDS = range(3)
WORDS = [
    "shelter",
    "office",
    "council",
    "winter",
    "kitchen",
    "flats",
    "tenants",
    "sufficient",
    "meeting",
    "library",
    "hall",
]
# No list mark or number is a word.
WORD = re.compile(r"[A-Za-z]{4,}")
MARKDOWN = [
    *("@ @ @", "## @", "> @\n> @", "- @\n  - @\n- @", "1. @\n\n   @", "*@* [@](/a) **@**"),
    *("| @ | @ |\n|--|--|\n| @ | @ |", "@[^#]\n\n[^#]: @\n\n    @", "@\n:   @", "@ `@` ~~@~~"),
]
HTML = [
    *("@", "@", "@", "@", " &amp; ", "<br>", "<hr>", "<!-- @ -->", "<script>'@'</script>"),
    *("<td>", "<tr>", "<li>", "<dd>", "</x>"),
    *(f"<{end}{tag}>" for end in ("", "/") for tag in ("p", "div", "b", "a", "h2", "ul", "table")),
    *(f"<{end}{tag}>" for end in ("", "/") for tag in ("header", "nav", "button", "blockquote")),
]


def needs(program):
    """CI installs them all, so there a missing program fails."""
    is_optional = not (shutil.which(program) or os.environ.get("CI"))
    return pytest.mark.skipif(is_optional, reason=f"{program} is not installed")


def generated(parts, seed, joint):
    draw = random.Random(seed)
    shapes = (re.sub(r"(?<=\^)#", str(n), draw.choice(parts)) for n in range(40))

    def sentence(_):
        return " ".join(draw.choices(WORDS, k=draw.randint(3, 14))).capitalize() + "."

    return re.sub("@", sentence, joint.join(shapes))


def words(text):
    return Counter(WORD.findall(text))


def output_of(*command, given):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def tab():
    if not (find_chromium() or os.environ.get("CI")):
        pytest.skip("Chromium is not installed")
    with chromium() as browser:
        yield browser.new_page()


@needs("pandoc")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("suffix", ["md", "docx", "odt", "rtf"])
def test_pandoc_finds_the_same_words(seed, suffix):
    data = generated(MARKDOWN, seed, "\n\n").encode()
    theirs = output_of("pandoc", "-t", "plain", "--wrap=none", given=data).decode()
    if suffix != "md":
        data = output_of("pandoc", "--standalone", "-t", suffix, "-o", "-", given=data)
    assert words(" ".join(texts(parsed(f"a.{suffix}", data)))) == words(theirs)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_browser_shows_the_same_words_of_careless_html(tab, seed):
    tab.set_content(source := "<!doctype html>" + generated(HTML, seed, "\n"))
    document = parsed("a.html", source)
    assert WORD.findall(" ".join(texts(document))) == WORD.findall(tab.inner_text("body"))
    assert_placed(document, source)


@needs("pdftotext")
@pytest.mark.parametrize("seed", SEEDS)
def test_pdftotext_finds_the_same_words(tab, seed):
    blocks = ["<p>@ @ @</p>", "<h2>@</h2>", "<ul><li>@<li>@</ul>", "<table><td>@<td>@</table>"]
    tab.set_content(f"<body style='columns: {1 + seed % 2}'>{generated(blocks, seed, '')}")
    data = tab.pdf(format="A5")
    theirs = output_of("pdftotext", "-", "-", given=data).decode()
    assert words(" ".join(texts(parsed("a.pdf", data)))) == words(theirs)
