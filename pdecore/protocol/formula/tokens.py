"""Plain, Unicode, LaTeX and NumPy spellings, reduced to one set of tokens."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pdecore.protocol.formula.functions import SPELLINGS


class Token(NamedTuple):
    """`kind` is "number", "function", "unknown", "end", or the symbol or keyword itself."""

    kind: str
    text: str
    start: int
    spaced: bool


_LOOKALIKES = {
    **dict.fromkeys("−‐‑‒–﹣", "-"),
    **dict.fromkeys("×·⋅∙•∗✕✖⨯\u2062", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\ufeff", " "),
    "∣": "|",
    "ˆ": "^",
    "Π": "∏",  # Not pi, whatever its lower case is.
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ˣ"
_LOWERED = str.maketrans(_RAISED, "0123456789+-()x")

_SYMBOLS = {
    **{symbol: symbol for symbol in (*"+-*/^()[]{}|,<>?:", "<=", ">=")},
    **{"**": "^", ".^": "^", ".*": "*", "./": "/", "&": "and", "&&": "and"},
    **{"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "π": "pi", "√": "√"},
    **{r"\{": "{", r"\}": "}", r"\*": "*", r"\*\*": "^"},
}
_KEYWORDS = {word: word for word in ("x", "pi", "e", "if", "else", "and", "or", "true")}
_MACROS = {
    **dict.fromkeys(("cdot", "times", "ast"), "*"),
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "frac"),
    **dict.fromkeys(("vert", "lvert", "rvert"), "|"),
    **dict.fromkeys(("le", "leq", "leqslant"), "<="),
    **dict.fromkeys(("ge", "geq", "geqslant"), ">="),
    **{"div": "/", "lt": "<", "gt": ">", "pi": "pi", "sqrt": "√"},
}
_TOKEN = re.compile(
    rf"""
    (?P<space>\s+|\\[,;:!\ ]|\\(?:displaystyle|textstyle)(?![a-z]))
  | (?P<sizing>\\(?:left|right|bigg?[lr]?)(?![a-z]))
  | (?P<number>(?:[0-9]+(?:\.(?![*/^.])[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)
  | (?P<raised>[{_RAISED}]+)(?!\s*(?:\^|\*\*|[{_RAISED}]))
  | (?P<vulgar>(?<![0-9])(?<![0-9]\ )[¼-¾⅐-⅞])
  | \\[dt]?frac\ ?(?P<digits>[0-9]{{2}})(?![0-9.])
  | \\?log(?P<base>_(?:10|2)(?![0-9.])|_\{{(?:10|2)\}}|₁₀|₂)
  | \\(?:mathrm|mathit|operatorname|text|textrm)\{{\s*(?P<upright>[a-z]+)\s*\}}
  | \\(?P<macro>[a-z]+)
  | (?:(?:np|numpy|math|sympy|sp|sym|torch|jnp|scipy\.special|special)\.)?
    (?P<word>(?:log1p|log10|log2|expm1)(?![0-9])|eval_[a-z]+|[a-z]+)
  | (?P<symbol>\*\*|(?:\\\*){{1,2}}|\.[*/^]|[<>]=|&&|\\[{{}}]
      |<\||</|<br|<[a-z_]{{3,30}}>|--?>|--(?=\ )|//|.)
    """,
    re.VERBOSE | re.DOTALL,
)
# Names run together, as in "xe^x" or "sinpix". No English word fits: "sine" is not sin(e).
_RUN = re.compile(r"(pi)?(x)?(?:(e)|(sinh?|cosh?|tanh?|exp|ln|log|sqrt|abs)(pi)?(x)?)?")
_POWER_SIGN = re.compile(rf"\s*(?:\^|\*\*|[{_RAISED}])")


def fold(text: str) -> str:
    """Lower the case and replace look-alike characters, keeping every position."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def _fold_character(char: str) -> str:
    if char in _LOOKALIKES:
        return _LOOKALIKES[char]
    # Only changes of font and width: the full normal form would turn x² into x2.
    if unicodedata.decomposition(char).startswith(("<font>", "<wide>")):
        plain = unicodedata.normalize("NFKC", char)
        char = _LOOKALIKES.get(plain, plain) if len(plain) == 1 else char
    return char.lower() if len(char.lower()) == 1 else char


def tokenize(text: str) -> list[Token]:
    """Split `text` into tokens; the last is "end". What has no meaning becomes "unknown"."""
    tokens, spaced = [], False
    sized_from = None
    for match in _TOKEN.finditer(fold(text)):
        if match.lastgroup == "space":
            spaced = True
        elif match.lastgroup == "sizing":
            sized_from = match.start() if sized_from is None else sized_from
        else:
            for kind, name in _meaning(match):
                start = match.start() if sized_from is None else sized_from
                tokens.append(Token(kind, name, start, spaced))
                spaced = False
            sized_from = None
    if sized_from is not None:
        tokens.append(Token("unknown", text[sized_from:], sized_from, spaced))
    return [*tokens, Token("end", "", len(text), spaced)]


def _meaning(match: re.Match[str]) -> Iterator[tuple[str, str]]:
    group = match.lastgroup or "symbol"
    text = match[group]
    if group == "number":
        yield "number", text
    elif group in ("raised", "vulgar", "digits", "base"):
        yield from ((token.kind, token.text) for token in tokenize(_spelt_out(group, text))[:-1])
    elif group == "symbol":
        yield _SYMBOLS.get(text, "unknown"), text
    elif group == "macro" and text in _MACROS:
        yield _MACROS[text], match[0]
    elif text in SPELLINGS or (text in _KEYWORDS and group != "macro"):
        yield _name(text)
    elif (
        group == "word"
        and (run := _RUN.fullmatch(text))
        and (not run[3] or _POWER_SIGN.match(match.string, match.end()))
    ):
        yield from (_name(part) for part in run.groups() if part)
    else:
        yield "unknown", match[0]


def _spelt_out(group: str, text: str) -> str:
    if group == "raised":
        return f"^({text.translate(_LOWERED)})"
    if group == "digits":
        return f"({text[0]}/{text[1]})"
    plain = unicodedata.normalize("NFKC", text)
    return f"({plain})" if group == "vulgar" else f"log{plain.strip('_{}')}"


def _name(word: str) -> tuple[str, str]:
    return ("function", SPELLINGS[word]) if word in SPELLINGS else (word, word)
