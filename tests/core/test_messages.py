"""Nothing in a user's files or their names reaches the terminal as a command."""

import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.command import pcl

from pcl_detect.core.errors import exit_on_error, printable, warn
from pcl_detect.core.text_tables import markdown_table, plain_table

NAME, SHOWN = "Caf\u00e9\x1b[2J\r\x9b\u202e", "Caf\u00e9\\x1b[2J\\r\\x9b\\u202e"


@given(st.text(st.characters()))
def test_printable_text_is_one_line_with_no_control_character(text):
    shown = printable(text)
    assert not {"Cc", "Cs", "Zl", "Zp"} & set(map(unicodedata.category, shown))
    assert shown == text or not text.isprintable()


def test_errors_warnings_and_notes_spell_control_characters_out(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert pcl("sample", f"{NAME}.csv") == f"error: {SHOWN}.csv: no such file."
    Path("scored.csv").write_bytes(b'outlet,text,pcl,pcl_score\n"A\x1b[2J",Words.,0,0.1\n')
    assert pcl("sample", "scored.csv", "--by", "outlet", "-o", "todo.csv") is None
    warn(NAME)
    said = capsys.readouterr().err
    assert "(A\\x1b[2J: 1)" in said
    assert said.endswith(f"warning: {SHOWN}\n")
    with pytest.raises(SystemExit) as end, exit_on_error():
        raise OSError(NAME)
    assert end.value.code == f"error: {SHOWN}"


def test_a_line_break_in_a_name_cannot_start_a_message(capsys):
    warn("a\nerror: b\n  listed")
    assert capsys.readouterr().err == "warning: a\n  error: b\n  listed\n"


def test_cells_that_look_like_numbers_stay_as_they_are():
    table = [["Id", "Change"], ["007", "+0.10"], ["1e3", "a|b"]]
    assert plain_table(table) == "Id   Change\n007  +0.10\n1e3  a|b"
    assert markdown_table(table).split("\n")[2:] == ["| 007 | +0.10 |", r"| 1e3 | a\|b |"]


@pytest.mark.parametrize("layout", [plain_table, markdown_table])
def test_printed_tables_hold_no_control_character(layout):
    last = layout([["Text"], [f"two\nlines {NAME}"]]).split("\n")[-1]
    assert last.isprintable()
    assert "two lines Caf\u00e9" in last
