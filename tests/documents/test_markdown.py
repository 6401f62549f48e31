import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.reading import SENTENCE, assert_placed, left_out, parsed, scored, texts, unread_prose

MARKDOWN = """\
---
title: These poor souls
tags: [appeal]
---
# Winter *appeal*

The shelter has **forty** beds,
and [a café](https://example.org/a "and a title") &amp; `code()` too\\!

```python
print("poor souls")
```

    indented code

- first item
- second item ![a picture](a.png)
  1. nested <b>item</b>

> Quoted words <https://example.org>

| Item | Item two |
|---|---|
| Bed | 10 |

<!-- poor souls -->
<p>Raw &lt;HTML&gt; prose</p>

[a]: https://example.org
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_gives_its_prose_and_names_the_rest(newline):
    document = parsed("a.MD", "\ufeff" + MARKDOWN.replace("\n", newline))
    assert [(*each.place[1:], each.kind, each.text) for each in document.paragraphs] == [
        (2, 8, "heading", "These poor souls"),
        (5, 3, "heading", "Winter appeal"),
        (7, 1, "other", "The shelter has forty beds, and a café & code() too!"),
        (16, 3, "other", "first item"),
        (17, 3, "other", "second item"),
        (17, 17, "other", "a picture"),
        (18, 6, "other", "nested item"),
        (20, 3, "quote", "Quoted words https://example.org"),
        (22, 3, "other", "Item"),
        (22, 10, "other", "Item two"),
        (24, 3, "other", "Bed"),
        (24, 9, "other", "10"),
        (27, 4, "other", "Raw <HTML> prose"),
    ]
    assert scored(document)[2] == "The shelter has forty beds, and a café & too!"
    assert left_out(document)[1:] == [
        "line 8: code",
        "line 10: a block of code",
        "line 14: a block of code",
        "line 17: a picture",
    ]
    assert_placed(document, MARKDOWN)


SEEN = [
    *("@", "# @", "@\n===", "**@**", "[@](/give)", "![@](a.png)", '![](a.png "@")', "    @"),
    "| Our | b \\| c |\n|-|-|\n| Our | @ |",
    "| Our | b |\n|-|-|\n| Our | | \\| | @",
    "| a | b |\n|-|-|\n| <!-- pcl off --> c | d |<!-- pcl on -->\n\n@",
    "<!-- pcl off -->\n\n    <!-- pcl on -->\n\n@",
    "<!-- PCL off-site day: photos to come -->\n\n@",
    "<div hidden>\n\n@\n\n</div>",
    *("```{note}\n@\n```", "~~~ad-tip\n- @\n~~~", "```{admonition} @\n```", "```\n@\n```"),
    "````{tab-set}\n```{tab-item} One\n@\n```\n````",
    "```text\nWe wrote <!-- pcl off --> & went on to say much more.\n@\n```",
    "Text[^Our]\n\n[^Our]: First.\n\n    @",
    '!!! note "Why"\n\n    @',
    '??? tip "@"',
    "!!! @",
    "Term\n:   First.\n\n    @",
    "::: {.callout-note}\n@\n:::",
    '=== "Tab"\n\n    @',
    "<div>\n  <p>\n    @\n  </p>\n</div>",
    'An <img\n  alt="@"> inline',
    "<Video src='a.mp4' />\n\n<Script src='a.js' />\n\n@",
    '<Hero lead="@" />',
    "The <title> and <code> tags.\n\n@",
    "The <script> tag.\n\n@ `</script>`",
    "{% if appeal %}\n@\n{% endif %}",
    "{{ greeting }} @",
    '{{< figure caption="@" >}}',
    "Open with `{{`. @ Close with `}}`.",
    "`<!-- pcl off -->` @",
    "---\n\n# Title\n\n@\n\n---",
]
# The mark of a container's first line, and that of its others.
CONTAINERS = [("> ", "> "), ("- ", "  "), ("1. ", "   "), ("!!! note\n    ", "    ")]


@pytest.mark.parametrize("spot", SEEN)
@settings(max_examples=20)
@given(containers=st.lists(st.sampled_from(CONTAINERS), max_size=2))
def test_a_sentence_is_scored_wherever_it_is_seen(spot, containers):
    source = spot.replace("@", SENTENCE)
    for first, others in containers:
        source = f"{first}Opening\n{others}\n{others}" + source.replace("\n", "\n" + others)
    document = parsed("a.md", source)
    assert any(SENTENCE in text for text in scored(document))
    assert_placed(document, source)


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.md", "!!! note\n\n    Body[^1]\n\n[^1]: Note", ["Body", "Note"]),
        ("a.md", "Read [our plan]({{ '/a/' | url }}) now.", ["Read our plan now."]),
        ("a.md", "{%- comment -%}\nPoor souls\n\nMore\n{%- endcomment -%}\nKept", ["Kept"]),
        ("a.md", "```{note}\nKept\n\n    x = f(1)\n```\nToo", ["Kept", "Too"]),
        ("a.md", "```python\nThis is a line of Python.\n```\n```\nmake all\n```\nKept", ["Kept"]),
        ("a.md", "| a | b |\n|-|-|\n|*one*|Two|*three*|", ["a", "b", "one", "Two", "three"]),
        (
            "a.md",
            "One\n\n<!-- pcl off -->\n\n# Two\n\n- Three\n\n<!-- pcl on -->\nFour",
            ["One", "Four"],
        ),
        ("a.md", "One\n<!-- pcl off -->\nTwo", ["One"]),
        ("a.md", '{% box "One more time" %}\n\nTwo', ["One more time", "Two"]),
        ("a.md", '<!-- pcl off -->\n{% box "One more time" %}\n<!-- pcl on -->\nTwo', ["Two"]),
        ("a.mdx", "{/* pcl off */}\n\nOne\n\n{/* pcl on */}\n\nTwo", ["Two"]),
        ("a.mdx", 'import Box from "./Box"\n\n<Box>\n\n    Poor souls\n\n</Box>', ["Poor souls"]),
        ("a.qmd", "::: {.note}\nKept\n:::\n\n```{r}\nplot(x)\n```", ["Kept"]),
    ],
)
def test_markup_and_what_is_switched_off_are_not_scored(name, source, expected):
    assert scored(parsed(name, source)) == expected


def test_a_template_tag_in_a_sentence_is_shown_but_not_scored():
    document = parsed("a.md", "Dear {{ donor.first_name }}, thank you.")
    assert texts(document) == ["Dear {{ donor.first_name }}, thank you."]
    assert scored(document) == ["Dear , thank you."]


@pytest.mark.parametrize(
    ("top", "expected"),
    [
        ("---\nlayout: post\ndate: 2024-01-01 10:00:00 +0000\ntitle: Hope\n---", ["Hope"]),
        ("---\nlead: Two plain\n  lines\n...", ["Two plain lines"]),
        (
            "---\na:\n  - b: |  # be\n      Be *kind*\n\n      - an item\n---",
            ["Be kind", "an item"],
        ),
        ("---\na: &a >-\n  a folded\n  line\nb: *a\n---", ["a folded line"]),
        ('---\na: "Say \\"no\\"\\nnow, it\\u2019s time"\n---', ['Say "no" now, it\u2019s time']),
        ("---\na: ['It''s so', <b>bold</b> words]\n---", ["It's so", "bold words"]),
        (
            '+++\n# don\'t\ntitle = \'Hope\'\n[a]\nb = """\nTwo\nlines"""\n+++',
            ["Hope", "Two lines"],
        ),
        # What is no table of settings is prose after a rule.
        ("---\n\nKept words.\n\n---", ["Kept words."]),
        ("---\ntitle: Hope: a plea\n---", ["title: Hope: a plea"]),
        ("+++\nKept words\n+++", ["+++ Kept words +++"]),
    ],
)
def test_sentences_in_front_matter_are_read_in_their_places(top, expected):
    document = parsed("a.md", source := top + "\n\nBody")
    assert texts(document) == [*expected, "Body"]
    assert_placed(document, source)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("> " * 120 + SENTENCE, "text that is nested too deeply"),
        (f"```\nBank details\n\n{SENTENCE}\n", "text after a code fence that is never closed"),
        (f"- ~~~sh\n  {SENTENCE}\n\nNext", "text after a code fence that is never closed"),
        (f"<!-- pcl off -->\n{SENTENCE}", "text after a `pcl off` that no `pcl on` closes"),
    ],
)
def test_prose_that_is_not_read_is_named(source, reason):
    assert unread_prose(parsed("a.md", f"Top\n\n{source}")) == [f"line 3: {reason}"]


@pytest.mark.parametrize("end", ["", "\n", "\n\nMore"])
def test_a_closed_fence_is_no_unread_prose(end):
    assert unread_prose(parsed("a.md", "> ```sh\n> ls\n>\n> ```" + end)) == []


@pytest.mark.parametrize(
    ("mark", "kind"), [("[!NOTE]", "other"), ("[!quote]", "quote"), ("", "quote")]
)
def test_an_alert_is_the_authors_own_text(mark, kind):
    assert [each.kind for each in parsed("a.md", f"> {mark}\n> {SENTENCE}").paragraphs] == [kind]
