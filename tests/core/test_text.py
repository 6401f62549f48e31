import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcl_detect.core.text import normalise, origins
from pcl_detect.features.keywords import KeywordFinder, keywords_of


@pytest.mark.parametrize(
    ("tokenised", "typed", "expected"),
    [
        ("We do n't , they ca n't .", "We don\u2019t, they can\u2019t.", "We don't, they can't."),
        ("It 's Ana 's ; I 'm sure", "It's Ana's; I'm sure", "It's Ana's; I'm sure"),
        ('She said " wait , " twice', "She said \u201cwait,\u201d twice", 'She said "wait," twice'),
        ("aid ( $ 5 ) rose 3 % !", "aid ($5) rose 3%!", "aid ($5) rose 3%!"),
        ("late -- too late ...", "late\u2014too late\u2026", "late -- too late..."),
        ("the girls ' school", "the girls\u2019 school", "the girls ' school"),
        ("Rent up <h> Bed &amp; board", "Rent up\r\nBed &\u00a0board ", "Rent up Bed & board"),
        ("We can not , cafe\u0301", "We cannot, caf\u00e9", "We cannot, caf\u00e9"),
        ("Let&#039 ;s go", "Let's go", "Let's go"),
    ],
)
def test_the_corpus_and_a_user_come_out_alike(tokenised, typed, expected):
    assert normalise(tokenised) == normalise(typed) == expected


@given(
    st.lists(st.sampled_from([*"a ,.'\"(\n\u2019\u2014", "n't", "'s", "<h>", "&amp;", "\ufb01"]))
)
def test_every_normalised_character_has_an_origin_in_order(pieces):
    text = "".join(pieces)
    positions = origins(text)
    assert len(positions) == len(normalise(text))
    assert positions == sorted(positions)
    assert all(0 <= position < len(text) for position in positions)


def test_half_an_emoji_becomes_a_character_that_tokenizers_take():
    assert normalise("cut \ud83d here") == "cut \ufffd here"


def test_a_stack_of_accents_is_cut_short():
    accents = "\u0301\u0316"
    assert normalise("x" + accents * 400_000 + " y") == normalise("x" + accents * 16 + " y")


def test_origins_lead_back_to_the_typed_words():
    typed = "  \u201cThey  don\u2019t\u201d \u2014 poor &amp; proud"
    start = normalise(typed).index("proud")
    assert typed[origins(typed)[start] :] == "proud"


def test_normalising_the_sample_again_changes_nothing(corpus):
    assert corpus["text"].map(normalise).tolist() == corpus["text"].tolist()


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("Homelessness among refugees", "homeless"),
        ("Two IMMIGRANTS spoke", "immigrant"),
        ("a poor family in need", "poor-families"),
        ("One woman", "women"),
        ("the migratory robin needs rest", ""),
    ],
)
def test_the_first_keyword_mentioned_is_found(corpus, text, keyword):
    assert KeywordFinder(keywords_of(corpus)).find(text) == keyword


def test_free_text_contexts_are_not_keywords(corpus):
    assert keywords_of(corpus.assign(context=corpus["text"])) == []
    assert KeywordFinder([]).find("homeless") == ""
