import pytest

from worlds import InputError
from xcs_core.parameters import INFO, PRESETS, configure, parse, spell


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_value_is_allowed_and_reads_back_as_it_is_spelt(preset):
    values = {name: parse(name, spell(getattr(PRESETS[preset], name))) for name in INFO}
    assert configure(**values) == PRESETS[preset]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("population_size", "2e3", 2000),
        ("max_steps", " Auto", None),
        ("induction", "Off", False),
        ("subsumption", "action_set", "action-set"),
    ],
)
def test_values_as_people_type_them(name, text, value):
    assert parse(name, text) == value


@pytest.mark.parametrize(
    ("name", "text"), [("discount", "0,7"), ("discount", "inf"), ("max_steps", "0"), ("vote", "most")]
)
def test_a_bad_value_is_told_what_is_allowed(name, text):
    with pytest.raises(InputError, match=INFO[name].allowed):
        parse(name, text)
