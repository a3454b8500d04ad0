"""Where a study keeps its files, relative to its root. Rules and scripts name no other path."""

from pathlib import Path

PUBLISHED = Path("archive/published")
PUBLISHED_TABLES = [PUBLISHED / f"{name}.csv" for name in ("runs", "solves", "commands")]
DESIGNS = Path("archive/designs")
JOURNALS = Path("archive/sessions")
KAGGLE_LOGS = Path("downloads/kaggle-logs.zip")
MANUSCRIPT = Path("paper")

PINNED_HASHES = Path("provenance/inputs.sha256")
MANIFEST = Path("provenance/manifest.json")

RESULTS = Path("results")
TASKS = RESULTS / "tasks.jsonl"
SESSION_LOGS = RESULTS / "sessions"
SESSION_RECEIPT = RESULTS / "sessions.json"
RUNS = RESULTS / "runs.json"
VALIDATION = RESULTS / "validation.json"
DESIGN_EPISODES = RESULTS / "design"
RETRAINED_DESIGNS = RESULTS / "designs"
TABLES = RESULTS / "tables"
FIGURES = RESULTS / "figures"
PAPER = RESULTS / "paper"
DEPOSIT = RESULTS / "deposit.zip"
LOGS = RESULTS / "logs"

SOLVER_RECORDS = Path("archive/solvers")
SOLVER_PUBLISHED = SOLVER_RECORDS / "published.csv"
SEARCH_JOURNALS = Path("archive/searches")
SOLVER_MANUSCRIPT = Path("paper-solvers")
SOLVER_MANIFEST = Path("provenance/solvers-manifest.json")
SOLVER_RESULTS = RESULTS / "solvers"
SOLVER_DATA = SOLVER_RESULTS / "data"
SOLVER_CHECKPOINTS = SOLVER_RESULTS / "checkpoints"
SOLVER_SITE_DATA = SOLVER_RESULTS / "site.json"
SEARCH_WEIGHTS = SOLVER_RESULTS / "candidates"
SEARCH_RECEIPT = SOLVER_RESULTS / "receipt.json"

PACKAGE = Path(__file__).parent


def search_journals() -> list[Path]:
    return sorted(SEARCH_JOURNALS.rglob("[!.]*.jsonl"))


def table(name: str) -> str:
    return str(TABLES / f"{name}.csv")


def figure(name: str) -> str:
    return str(FIGURES / f"{name}.pdf")


def log(rule: str) -> str:
    return str(LOGS / f"{rule}.log")
