"""A candidate's three files: in a reply, in a prompt, and against other files."""

import difflib
import re
from collections.abc import Iterator, Mapping

FILE_NAMES = ("model.py", "losses.py", "config.yaml")
MAX_FILE_CHARACTERS = 100_000

Files = Mapping[str, str]

_FENCE = re.compile(r"(?P<indent> *)(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)")
_NAME = re.compile(r"(?<![\w-])(model\.py|loss(?:es)?\.py|config\.ya?ml)(?!\w)", re.I)
# What may stand around a name in a heading. A sentence that mentions a file introduces a snippet.
_TRIM = re.compile(r"\(.*\)|[\W\d_]|file(?:name)?|path|new|updated|fixed|complete|corrected", re.I)
_TELLTALES = {
    "model.py": re.compile(r"^class Model\b", re.M),
    "losses.py": re.compile(r"^def compute_loss\b", re.M),
    "config.yaml": re.compile(r"^model:.*^optimi[sz]er:", re.M | re.S),
}


def read_files(reply: str) -> dict[str, str]:
    """The files in a reply's fenced blocks; the last version of each counts.

    A block is named by its fence, the heading above it or a comment on its first line. One with no
    name counts if it is plainly a whole file. Any other name is ignored.
    """
    named: dict[str, str] = {}
    guessed: dict[str, str] = {}
    for heading, info, text in _blocks(reply):
        first = text.partition("\n")[0]
        comment = first if first.startswith("#") else ""
        if name := _name_in(info) or _name_alone(heading) or _name_alone(comment):
            named[name] = text
        else:
            guessed |= {name: text for name, sign in _TELLTALES.items() if sign.search(text)}
    return guessed | named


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


def _blocks(reply: str) -> Iterator[tuple[str, str, str]]:
    """The last line of prose, the fence's words and the content of each block that is closed."""
    lines = iter(re.split(r"\r\n?|\n", reply.removeprefix("\ufeff")))
    heading = ""
    for line in lines:
        if not (opening := _FENCE.fullmatch(line)):
            heading = line.strip() or heading
            continue
        fence = opening["fence"]
        content: list[str] = []
        for inner in lines:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                yield heading, opening["info"], "\n".join(content).rstrip() + "\n"
                break
            content.append(inner.removeprefix(opening["indent"]))
        heading = ""


def _name_in(text: str) -> str | None:
    found = _NAME.search(text)
    return found and next(name for name in FILE_NAMES if name[0] == found[0][0].lower())


def _name_alone(line: str) -> str | None:
    if len(line) > 200 or _TRIM.sub("", _NAME.sub("", line, count=1)):
        return None
    return _name_in(line)
