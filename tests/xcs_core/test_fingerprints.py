"""A seed gives the same run for as long as the engine's behaviour number stays the same.

If a change to learning is meant, raise `BEHAVIOUR`, then run this file to record the new fingerprints.
"""

import hashlib
import json
from pathlib import Path

import pytest

from xcs_core import Run
from xcs_core.engine import BEHAVIOUR
from xcs_core.parameters import PRESETS
from xcs_core.rules import ORIGINS
from xcs_core.spec import HIERARCHIES

RECORD = Path(__file__).parent / "fixtures" / "fingerprints.json"
WORLDS = ("corridor:12", "two-goal,slip=0.1,noise=2,reward_noise=0.1")
CASES = [
    (world, preset, agent) for world in WORLDS for preset in PRESETS for agent in ("flat", *HIERARCHIES)
] + [(world, preset, "flat") for world in ("maze4", "multiplexer:11") for preset in PRESETS]


def fingerprint(world, preset, agent):
    """Estimates are cut to six digits, since exp and log differ in their last bit between platforms."""
    run = Run(world, preset, agent=agent, seed=7)
    run.run(trials=300)
    rules = [
        [f"{value:.6g}" if isinstance(value, float) else ORIGINS.get(value, value) for value in rule]
        for population in run.populations
        for rule in population.rules()
    ]
    return hashlib.sha256(json.dumps([run.time, run.steps, rules]).encode()).hexdigest()[:16]


def recorded():
    return json.loads(RECORD.read_text())


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_learning_is_as_recorded(case):
    assert recorded()["behaviour"] == BEHAVIOUR
    assert fingerprint(*case) == recorded()["runs"][" ".join(case)]


if __name__ == "__main__":
    runs = {" ".join(case): fingerprint(*case) for case in CASES}
    if RECORD.exists() and recorded()["behaviour"] == BEHAVIOUR:
        changed = [name for name, value in recorded()["runs"].items() if runs.get(name) != value]
        assert not changed, f"Raise BEHAVIOUR first: {changed} learn differently."
    RECORD.write_text(json.dumps({"behaviour": BEHAVIOUR, "runs": runs}, indent=1) + "\n")
