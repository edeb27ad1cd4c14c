import pytest

from worlds import InputError
from xcs_core.analysis import PolicyChange, diff


def test_rules_born_lost_and_changed_and_the_moves_that_changed(view_of):
    kept = ("#0000", 0, 254.0, 0.5, 5)
    before = view_of("corridor:5", [kept, ("#0001", 0, 250.0, 0.5, 5), ("#0000", 1, 300.0, 0.5, 1)])
    after = view_of("corridor:5", [("#0001", 1, 358.0, 0.5, 2), ("#0001", 0, 250.0, 0.5, 9), kept])
    change = diff(before, after)
    assert [[str(rule) for rule in rules] for rules in (change.born, change.lost)] == [
        ["#0001→1"],
        ["#0000→1"],
    ]
    assert (change.before[0].numerosity, change.after[0].numerosity, change.unchanged) == (5, 9, 1)
    assert change.policy == [PolicyChange("0", 1, 0, False, True), PolicyChange("1", 0, 1, False, True)]
    assert change.summary == (
        "1 rule born, 1 lost, 1 changed and 1 unchanged. "
        "The greedy move changed in 2 states: 2 put right, 0 gone wrong."
    )


def test_empty_populations_can_be_compared(view_of):
    empty, one = view_of("corridor:5", []), view_of("corridor:5", [("#####", 0, 1.0)])
    assert diff(empty, empty).summary.endswith("The policy is the same.")
    assert (len(diff(empty, one).born), len(diff(one, empty).lost)) == (1, 1)


def test_populations_of_other_shapes_are_refused(view_of):
    with pytest.raises(InputError, match="5-bit messages and 2 actions, the other 16-bit"):
        diff(view_of("corridor:5", []), view_of("maze4", []))
