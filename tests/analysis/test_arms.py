from types import SimpleNamespace

from pdecore.analysis.arms import arm_labels
from pdecore.archive.run import Arm


def labels(*arms):
    return list(arm_labels(SimpleNamespace(arm=arm) for arm in arms).values())


def test_labels_name_only_what_tells_arms_apart():
    effort, warm = ("reasoning_effort", "medium"), ("temperature", "1.0")
    assert labels(
        Arm("gpt-5.4", "standard", (effort,)),
        Arm("gpt-5.4", "baseline", (effort,)),
        Arm("gpt-5.4", "standard", (effort, warm)),
        Arm("other", "standard", (warm,)),
    ) == ["GPT-5.4", "GPT-5.4 (baseline)", "GPT-5.4 (temperature=1.0)", "other"]


def test_a_model_named_like_a_display_name_stays_apart():
    assert len(set(labels(Arm("gpt-5.4", "standard", ()), Arm("GPT-5.4", "standard", ())))) == 2
