"""A candidate's three files: in a reply, in a prompt, and against other files."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

FILE_NAMES = ("model.py", "losses.py", "config.yaml")
MAX_FILE_CHARACTERS = 100_000

Files = Mapping[str, str]

_FENCE = re.compile(r"(?P<indent> *)(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)")
_NAME = re.compile(r"(?<![\w-])(model\.py|loss(?:es)?\.py|config\.ya?ml)(?!\w)", re.I)
# What may stand around a name in a heading. A sentence that mentions a file introduces a snippet.
_TRIM = re.compile(r"\(.*\)|[\W\d_]|file(?:name)?|path|new|updated|fixed|complete|corrected", re.I)
_DECLARATION = re.compile(r"[\W\d_]{0,16}FILE[\W_]{0,4}:", re.I)
_TELLTALES = {
    "model.py": re.compile(r"^class Model\b", re.M),
    "losses.py": re.compile(r"^def compute_loss\b", re.M),
    "config.yaml": re.compile(r"\A(?=.*^model:)(?=.*^optimi[sz]er:)", re.M | re.S),
}


class _Block(NamedTuple):
    prose: list[str]  # The lines since the block before, without blank ones.
    info: str
    lines: list[str]


def read_files(reply: str) -> dict[str, str]:
    """The files in a reply's fenced blocks. Only a candidate's three names are read.

    A line `FILE: name` names the next block. Failing that, the fence, a heading or a comment on the
    first line does. Failing those, a block counts if it is plainly a whole file. Of equally well
    named blocks, the last counts.
    """
    declared: dict[str, str] = {}
    named: dict[str, str] = {}
    guessed: dict[str, str] = {}
    for prose, info, lines in _blocks(re.split(r"\r\n?|\n", reply.removeprefix("\ufeff"))):
        if lines and lines[0].upper().startswith("FILE:"):
            prose, lines = lines[:1], lines[1:]
        # Such as `# unchanged`, which would otherwise replace the file.
        if all(line.strip().startswith("#") or line.strip() in ("", "...") for line in lines):
            continue
        text, comment = "\n".join(lines).rstrip() + "\n", lines[0] * lines[0].startswith("#")
        if declarations := list(filter(_DECLARATION.match, prose)):
            if name := _name_in(declarations[-1]):
                declared[name] = text
        elif name := _name_in(info) or _name_alone(prose[-1:]) or _name_alone([comment]):
            named[name] = text
        else:
            guessed |= {name: text for name, sign in _TELLTALES.items() if sign.search(text)}
    return guessed | named | declared


def show_files(files: Files) -> str:
    """The files as `read_files` reads them."""
    blocks = []
    for name in filter(files.__contains__, FILE_NAMES):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+", files[name] + "`")))
        language = "yaml" if name.endswith("yaml") else "python"
        blocks.append(f"FILE: {name}\n{fence}{language}\n{files[name].rstrip()}\n{fence}")
    return "\n\n".join(blocks)


def changed_files(before: Files, after: Files) -> list[str]:
    return [name for name in FILE_NAMES if before[name] != after[name]]


def diff(before: Files, after: Files) -> dict[str, list[str]]:
    """The lines of a unified diff for each file that changed, without its two header lines."""
    return {
        name: [*difflib.unified_diff(_lines(before[name]), _lines(after[name]), lineterm="")][2:]
        for name in changed_files(before, after)
    }


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _blocks(reply: list[str]) -> Iterator[_Block]:
    """A block that is never closed runs to the end, as in Markdown."""
    lines = iter(reply)
    prose: list[str] = []
    for line in lines:
        opening = _FENCE.fullmatch(line)
        if not opening or opening["info"].strip().lower() in ("markdown", "md"):
            prose += [line.strip()] if line.strip() else []
            continue
        fence, block = opening["fence"], _Block(prose, opening["info"], [])
        for inner in lines:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            block.lines.append(inner.removeprefix(opening["indent"]))
        yield block
        prose = []


def _name_in(text: str) -> str | None:
    found = _NAME.search(text)
    return found and next(name for name in FILE_NAMES if name[0] == found[0][0].lower())


def _name_alone(lines: list[str]) -> str | None:
    line = "".join(lines)
    if len(line) > 200 or _TRIM.sub("", _NAME.sub("", line, count=1)):
        return None
    return _name_in(line)
