"""Candidates and studies small enough for a test."""

import textwrap

import yaml

from pdecore.config import load_settings
from pdecore.solvers.search import read_files, show_files
from pdecore.solvers.search.study import run_searches
from pdecore.solvers.search.texts import text

STARTER = read_files(text("starter"))
PLAN = "DIAGNOSIS: scripted.\nCHANGE: a scripted change.\nFILES: model.py\nSTEPS:\n1. Change it."


def starter_with(top="", forward=""):
    """The starter, with code that runs on import, and code that runs first in each call."""
    call = "    def forward(self, state, conditioning):\n"
    body = textwrap.indent(textwrap.dedent(forward).strip(), 8 * " ")
    model = STARTER["model.py"].replace(call, f"{call}{body}\n")
    model = model.replace("self.layers =", "self.data = data\n        self.layers =")
    return STARTER | {"model.py": f"import torch\n{textwrap.dedent(top)}\n{model}"}


def config_with(**keys):
    return {"config.yaml": yaml.safe_dump(yaml.safe_load(STARTER["config.yaml"]) | keys)}


def rate(value):
    """A reply that sets the learning rate."""
    return show_files(config_with(optimizer={"name": "Adam", "args": {"lr": value}}))


def study_config(model, *, solvers=(), **search):
    wanted = {"backbones": ["it"], "datasets": ["waves"], "control": False} | search
    section = {"datasets": [], "own_data": {"waves": "waves.h5"}, "epochs": 1, "device": "cpu"}
    return {
        "models": {"it": model},
        "solvers": section | {"searches": {"main": wanted}} | dict(solvers),
    }


def search(root, config):
    settings = load_settings(config)
    return run_searches(
        settings.solvers,
        settings.backbones,
        spending_cap=settings.spending_cap,
        full_context=settings.full_context,
        root=root,
    )
