import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reading import SENTENCE, left_out, parsed, scored, texts

CURLY = str.maketrans("<>[]", "\u2018\u2019\u201c\u201d")
STRAIGHT = str.maketrans("<>[]", "''\"\"")


def skipping(source, name="a.txt"):
    return parsed(name, source).without({"quote"})


@pytest.mark.parametrize("marks", [CURLY, STRAIGHT], ids=["curly", "straight"])
@pytest.mark.parametrize(
    ("source", "rest"),
    [
        ("She said [poor souls] and left ([twice]).", "She said and left ( )."),
        ("[Poor souls,] she said. [They can>t cope.] We differ.", "she said. . We differ."),
        ("She said: <They can>t cope>, and we didn>t agree.", "She said: , and we didn>t agree."),
        ("<The families> homes are cold,> she said.", "she said."),
        ("He says <poor souls> of the families> children.", "He says of the families> children."),
        ("[He said <poor souls> to me,] and <she said [no] to him>.", "and ."),
        ("[Poor souls.\n\n[They wait,] she said.", "she said."),
        ("[Poor souls.\n\nThey wait, she said.", None),
        ("The families> homes aren>t the Joneses>.", None),
        ("In the <90s we gave <em fish <n> chips at the families> hall.", None),
        ("A 12] pizza feeds the 6> 2] man.", None),
        ("An [open mark, and [a closed one] too.", "An [open mark, and too."),
    ],
)
def test_quotations_are_skipped_and_apostrophes_are_none(marks, source, rest):
    document = skipping(source.translate(marks))
    assert " ".join(scored(document)) == " ".join((rest or source).translate(marks).split())
    assert bool(left_out(document)) == bool(rest)


def test_the_rest_keeps_its_text_and_its_places_and_code_quotes_nobody():
    source = 'Run `say "a` and\n*"poor souls"* wait for `b"` us.'
    whole, document = parsed("a.md", source), skipping(source, "a.md")
    (paragraph,) = document.paragraphs
    assert (texts(document), scored(document)) == (texts(whole), ["Run and wait for us."])
    assert paragraph.place_at(paragraph.scored_text.index("wait")) == ("line", 2, 16)
    assert "line 2: a skipped quotation inside a paragraph" in left_out(document)
    assert whole.without({"heading"}).paragraphs == whole.paragraphs


@given(st.text("<>[]'\" .as", max_size=20), st.sampled_from([CURLY, STRAIGHT]))
def test_no_marks_hide_the_sentence_before_them_or_move_a_letter(marked, marks):
    (paragraph,) = skipping(f"{SENTENCE} {marked}".translate(marks)).paragraphs
    assert paragraph.scored_text.startswith(SENTENCE)
    pairs = zip(paragraph.text, paragraph.scored_text, strict=True)
    assert all(kept in (written, " ") for written, kept in pairs)
