"""Compare the files on disk with a manifest."""

from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from pdecore import layout
from pdecore.errors import PdecoreError, describe_invalid
from pdecore.hashing import sha256_file


class _File(BaseModel):
    path: str
    sha256: str
    role: str = "file"


class _Manifest(BaseModel):
    files: list[_File] = Field(min_length=1)


def verify(manifest: str | Path, root: str | Path = ".") -> str:
    """Rehash every listed file. Returns the all-clear, or raises with each file that differs."""
    files = _read(Path(manifest)).files
    faults = [
        f"  {state}: {file.path} ({file.role})"
        for file in files
        if (state := _difference(Path(root, file.path), file.sha256))
    ]
    if faults:
        verb = "differs" if len(faults) == 1 else "differ"
        heading = f"{len(faults)} of {len(files)} files {verb} from {manifest}"
        raise PdecoreError("\n".join([heading, *faults]))
    return f"all {len(files)} files match {manifest}"


def verify_study(root: Path = Path()) -> str:
    """Verify the manifest of each paper that has been built."""
    manifests = [root / layout.MANIFEST, root / layout.SOLVER_MANIFEST]
    verdicts, faults = [], []
    for manifest in list(filter(Path.exists, manifests)) or manifests[:1]:
        try:
            verdicts.append(verify(manifest, root))
        except PdecoreError as error:
            faults.append(str(error))
    if faults:
        raise PdecoreError("\n".join(faults))
    return "\n".join(verdicts)


def _read(path: Path) -> _Manifest:
    target = "solvers" if path.name == layout.SOLVER_MANIFEST.name else "paper"
    remedy = f"run `snakemake {target}` to write it"
    try:
        return _Manifest.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except FileNotFoundError:
        raise PdecoreError(f"there is no {path}; {remedy}") from None
    except OSError as error:
        raise PdecoreError(f"{path} cannot be read: {error.strerror}") from None
    except ValidationError as error:
        fault = " ".join(next(describe_invalid(error))).strip()
        raise PdecoreError(f"{path} is no manifest ({fault}); delete it and {remedy}") from None


def _difference(path: Path, expected: str) -> str | None:
    if not path.is_file():
        return "missing"
    try:
        return None if sha256_file(path) == expected.lower() else "changed"
    except OSError:
        return "unreadable"
