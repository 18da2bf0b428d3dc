"""Calls the search example's tokenizer, and the one that it must agree with."""

import subprocess
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from support import runner

PROGRAM = Path(runner.COMMAND[-1]).with_name("weebill_search")
AWKWARD_TEXT = (
    "Unaffable, CAF\u00c9 cafe\u0301 na\u00efve \u0130stanbul Stra\u00dfe "
    "\u039f\u0394\u039f\u03a3\n"
    "don't\t(e.g., $3.50+tax)\u2014\u201cso\u201d\u2026 a_b^c`d \u00bfqu\u00e9? \u20ac5 \ufb01n\n"
    "\u6771\u4eac\u30bf\u30ef\u30fc\u3002\u304c \ud55c\uad6d\uc5b4 a\U00020000b \uf900\n"
    "soft\u00adhyphen zero\u200bwidth no\u00a0break\u2028line\x0bbell\x07 \ufffd \ue000\n"
    "\U0001f426 bird\U0001f426 \u0939\u093f\u0928\u094d\u0926\u0940 "
    "\u0645\u064e\u0631\u062d\u0628\u0627\n"
    f"[SEP] ##ing {'a' * 100} {'a' * 101} end"
)


def tokens(vocabulary: Path, contents: bytes, folder: Path) -> list[int]:
    (folder / "sample.txt").write_bytes(contents)
    command = [str(PROGRAM), "tokens", f"--vocabulary={vocabulary}", str(folder / "sample.txt")]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise runner.RunnerError(result.stderr)
    return [int(line) for line in result.stdout.split()]


def their_tokens(vocabulary: Path, text: str) -> list[int]:
    pieces = vocabulary.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    tokenizer = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return list(tokenizer.encode(text).ids)
