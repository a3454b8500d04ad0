"""The command that starts a sandbox, and so everything that the sandbox can see."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from pdecore import layout
from pdecore.errors import PdecoreError
from pdecore.provenance.imports import code_behind

_WARDEN = Path(__file__).with_name("warden.py")
_PYTHON = Path(os.path.realpath(sys.executable))
_LIBRARIES = ("torch", "numpy", "h5py", "neuralop", "psutil", "pydantic")
_SYSTEM = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", "/etc/ld.so.cache")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_TASK, _RUNTIME, _SCRATCH = "/task", "/runtime", "/tmp"


@dataclass(frozen=True)
class Launch:
    """The warden's command, which takes the descriptor of its socket as a last argument."""

    command: list[str]
    environment: dict[str, str]
    folder: Path


def isolated(
    files: Mapping[str, Path], *, scratch_bytes: int, gpu: bool, secrets: Iterable[Path]
) -> Launch:
    """`files` appear in the working folder, by name. With no scratch, nothing is writable.

    `secrets` stay hidden even where they lie among the libraries.
    """
    if not (bwrap := shutil.which("bwrap")):
        raise PdecoreError("bwrap is not on PATH")
    visible = _visible()
    command = [bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--as-pid-1"]
    command += ["--cap-drop", "ALL", "--hostname", "sandbox", "--proc", "/proc"]
    command += ["--size", str(scratch_bytes), "--tmpfs"] if scratch_bytes else ["--dir"]
    command += [_SCRATCH]
    for path in visible:
        command += ["--ro-bind", str(path), str(path)]
    command += _masks(secrets, visible)
    for device in (*_DEVICES, *(map(str, Path("/dev").glob("nvidia*")) if gpu else ())):
        command += ["--dev-bind", device, device]
    if gpu and Path("/dev/nvidiactl").exists():
        command += ["--ro-bind", "/sys", "/sys"]
    # Not the whole package: its simulations would regenerate the test split from the seed.
    for module in (Path(path).resolve() for path in code_behind(_WARDEN)):
        inside = module.relative_to(layout.PACKAGE.resolve().parent)
        command += ["--ro-bind", str(module), f"{_RUNTIME}/{inside}"]
    for name, path in files.items():
        command += ["--ro-bind", str(path.resolve()), f"{_TASK}/{name}"]
    command += ["--remount-ro", "/proc", "--remount-ro", "/", "--chdir", _TASK]
    return Launch([*command, *_warden()], _environment(_RUNTIME, _SCRATCH), Path("/"))


def unprotected(files: Mapping[str, Path], folder: Path) -> Launch:
    """The same warden as an ordinary process, in the empty `folder`."""
    task, scratch = folder / "task", folder / "scratch"
    task.mkdir()
    scratch.mkdir()
    for name, path in files.items():
        (task / name).symlink_to(path.resolve())
    return Launch(_warden(), _environment(str(layout.PACKAGE.parent), str(scratch)), task)


def without_local_paths(text: str, launch: Launch) -> str:
    """Logs go to providers and into the archive, and neither should learn this machine's paths."""
    task = _TASK if launch.folder == Path("/") else launch.folder.resolve()
    folders = [
        task,
        _RUNTIME,
        *_site_folders(),
        sysconfig.get_path("stdlib"),
        layout.PACKAGE.parent,
    ]
    longest_first = sorted(map(str, folders), key=len, reverse=True)
    return re.sub(rf"(?<![\w/])(?:{'|'.join(map(re.escape, longest_first))})/", "", text)


def _warden() -> list[str]:
    # -S leaves out the .pth files, which may point at a checkout.
    return [str(_PYTHON), "-S", "-B", "-u", "-P", "-m", "pdecore.solvers.sandbox.warden"]


def _environment(runtime: str, scratch: str) -> dict[str, str]:
    passed = {
        n: os.environ[n] for n in ("CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH") if n in os.environ
    }
    return passed | {
        "PYTHONPATH": os.pathsep.join([runtime, *map(str, _site_folders())]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TORCHDYNAMO_DISABLE": "1",  # torch.compile would start a compiler.
        "USER": "candidate",
        **dict.fromkeys(("HOME", "TMPDIR", "TORCHINDUCTOR_CACHE_DIR"), scratch),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    }


def _site_folders() -> list[Path]:
    specs = filter(None, map(find_spec, _LIBRARIES))
    return list(dict.fromkeys(Path(str(spec.origin)).parents[1] for spec in specs))


def _visible() -> list[Path]:
    """Libraries alone: the rest of /usr or of an environment may hold a study or a password."""
    python = (_PYTHON, _PYTHON.parents[1] / "lib", Path(sysconfig.get_path("stdlib")))
    paths = list(filter(Path.exists, (*map(Path, _SYSTEM), *python, *_site_folders())))
    kept = [p for p in paths if not any(other in p.parents for other in paths)]
    return list(dict.fromkeys(kept))


def _masks(secrets: Iterable[Path], visible: list[Path]) -> Iterator[str]:
    """An installed pdecore holds the simulations, and pictures of test trajectories."""
    patterns = ("python3*/*-packages/pdecore", "pdecore")
    installed = [p for top in (*visible, *_site_folders()) for s in patterns for p in top.glob(s)]
    places = {
        top / hidden.relative_to(top.resolve())
        for hidden in (path.resolve() for path in (*secrets, layout.PACKAGE, *installed))
        for top in visible
        if top.resolve() in hidden.parents and hidden.exists()
    }
    needed = [_PYTHON, *_site_folders()]
    # A study that holds its own environment stays, and its other secrets are masked one by one.
    places = {place for place in places if not any(p.is_relative_to(place) for p in needed)}
    for place in sorted(p for p in places if not places & set(p.parents)):
        if place.is_dir():
            yield from ("--tmpfs", str(place), "--remount-ro", str(place))
        else:
            yield from ("--ro-bind", "/dev/null", str(place))
