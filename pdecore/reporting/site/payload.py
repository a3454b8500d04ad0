"""Data as scripts. A page that was opened from a file may load a script, but may fetch nothing."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from pdecore.reporting.plain_text import printable

# More than the site shows, and few enough to keep the files small.
_DIGITS = 9


def write_data(folder: Path, name: str, value: object) -> None:
    """`Site.load(name)` gives `value` in the browser. The file is ASCII, and has no `<`."""
    literal = json.dumps(_plain(value), separators=(",", ":")).replace("<", "\\u003c")
    (folder / f"{name}.js").write_bytes(f'Site.receive("{name}",{literal});\n'.encode("ascii"))


def _plain(value: object) -> object:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, float):
        return None if value != value else float(f"{value:.{_DIGITS}g}")
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if value is pd.NA else value
