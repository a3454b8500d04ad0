import json
from pathlib import Path

MOCK_RUN = "run --mock --difficulty easy --no-plot"
MOCK_SWEEP = "sweep --mock --difficulties easy --no-plot"


def served_run(server, model="m"):
    return f"run --model {model} --base-url {server.base_url()} --difficulty easy --no-plot"


def served_sweep(server, model="m"):
    return f"sweep --models {model} --base-url {server.base_url()} --difficulties easy --no-plot"


def read_strictly(path):
    def refuse(constant):
        raise AssertionError(f"{path} holds {constant}")

    return json.loads(Path(path).read_text(), parse_constant=refuse)


def log_paths():
    return sorted(Path("runs").glob("run_*.json"))


def logs():
    return [read_strictly(path) for path in log_paths()]


def summary():
    return read_strictly("runs/sweep_results.json")
