"""The search example's tokenizer. Tests that need the model are in `tests/large`."""

import unicodedata

import pytest
from support.runner import RunnerError
from support.search import AWKWARD_TEXT, their_tokens, tokens


@pytest.fixture
def vocabulary(tmp_path):
    """Nearly every letter is a piece, so that a wrong one shows."""
    letters = unicodedata.normalize("NFD", AWKWARD_TEXT + AWKWARD_TEXT.lower()) + "\u03c3"
    letters = sorted({c for c in letters if not c.isspace()} - {"\U0001f426"})
    pieces = ["[UNK]", "[CLS]", "[SEP]", "un", "##aff", "##able", "cafe", *letters]
    path = tmp_path / "vocab.txt"
    path.write_text("\n".join(pieces + [f"##{c}" for c in letters]) + "\n", encoding="utf-8")
    return path


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_agrees_with_tokenizers(vocabulary, encoding, line_end, tmp_path):
    expected = their_tokens(vocabulary, AWKWARD_TEXT)
    for mark in ["\ufeff", ""] if encoding == "utf-8" else ["\ufeff"]:
        contents = (mark + AWKWARD_TEXT.replace("\n", line_end)).encode(encoding)
        assert tokens(vocabulary, contents, tmp_path) == expected


def test_an_empty_file_has_no_tokens(vocabulary, tmp_path):
    assert tokens(vocabulary, b"", tmp_path) == []


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16-le"])
def test_an_unmarked_encoding_is_refused(vocabulary, encoding, tmp_path):
    with pytest.raises(RunnerError, match="sample.txt is not text in UTF-8"):
        tokens(vocabulary, "caf\u00e9 au lait".encode(encoding), tmp_path)
