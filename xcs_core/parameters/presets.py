"""The named sets of parameters."""

import msgspec

from xcs_core.parameters.table import Parameters

_BUTZ_WILSON = Parameters(
    update_order="prediction-first",
    accuracy_function="power",
    mutation="niche",
    child_averaging="crossover",
    child_error=1.0,
    child_fitness=0.1,
    subsumption="parents",
    deletion="fitness",
)
PRESETS = {
    "barry": Parameters(),
    "butz-wilson": _BUTZ_WILSON,
    "long-chain": msgspec.structs.replace(
        _BUTZ_WILSON,
        niche_size=30,
        update_order="error-first",
        wildcard_probability=0.5,
        mutation_rate=0.015,
        child_averaging="always",
        subsumption="action-set",
        error_measure="log",
        log_scale=True,
        chain_rate=0.5,
        forgiveness=2,
        vote="median",
        voting_experience=20,
        trust=0.5,
        specify="threshold",
        specify_rate=1.0,
        average_chance=True,
    ),
}
PRESETS["adaptive"] = msgspec.structs.replace(
    PRESETS["long-chain"],
    replay=4,
    exploration="directed",
    ignore_noise=True,
    propose_rules=True,
    tallied_subsumption=True,
    resolution=0.02,
)
