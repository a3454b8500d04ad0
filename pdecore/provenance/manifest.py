"""Write the manifest: a hash of every file of a build, and what the build ran on."""

import json
import platform
import re
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from pdecore.hashing import sha256_file
from pdecore.provenance.git import GitState
from pdecore.provenance.lineage import Origin, files_under, leaves, relative

SCHEMA_VERSION = 1

_SECRET_KEY = re.compile(r"(^|[_-])(api_?key|key|token|secret|password|authorization)$", re.I)
_URL = re.compile(r"(?P<scheme>\w+://)(?:[^/]*@)?(?P<rest>[^?#]*).*", re.S)


def build_manifest(
    origins: dict[str, Origin], sources: Iterable[str], config: Mapping[str, Any], git: GitState
) -> dict[str, Any]:
    """A file is an output if a rule made it, a source if it is in `sources`, else an input."""
    roles: dict[str, dict[str, object]] = {
        **{path: {"role": "input"} for path in files_under(*leaves(origins))},
        **{relative(path): {"role": "source"} for path in sources},
        **{
            path: {"role": "output", **origin}
            for output, origin in origins.items()
            for path in (files_under(output) if Path(output).is_dir() else [output])
        },
    }
    return {
        "schema_version": SCHEMA_VERSION,
        "git": git,
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": _package_versions(),
        "config": _without_secrets(config),
        "files": [{"path": p, "sha256": sha256_file(p), **roles[p]} for p in sorted(roles)],
    }


def write_manifest(manifest: Mapping[str, Any], path: str | Path) -> None:
    Path(path).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def _package_versions() -> dict[str, str]:
    # Of two installed copies, the one earlier on the path is the one imported.
    found = (package.metadata for package in reversed(list(metadata.distributions())))
    return dict(sorted({m["Name"].lower(): m["Version"] for m in found if "Name" in m}.items()))


def _without_secrets(value: object) -> object:
    if isinstance(value, Mapping):
        return {
            key: "[hidden]"
            if isinstance(item, str) and _SECRET_KEY.search(str(key))
            else _without_secrets(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_secrets(item) for item in value]
    if isinstance(value, str) and (url := _URL.fullmatch(value)):
        return url["scheme"] + url["rest"]
    return value
