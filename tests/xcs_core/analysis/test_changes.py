from itertools import combinations

import pytest

from worlds import InputError
from xcs_core import Run
from xcs_core.analysis import PolicyChange, analyse, diff


def diff_of(before, after):
    return diff(analyse(before), analyse(after))


def test_the_rules_and_the_moves_that_differ(view_of):
    kept = ("#0000", 0, 254.0, 0.5, 5)
    before = view_of("corridor:5", [kept, ("#0001", 0, 250.0, 0.5, 5), ("#0000", 1, 300.0, 0.5, 1)])
    after = view_of("corridor:5", [("#0001", 1, 358.0, 0.5, 2), ("#0001", 0, 250.0, 0.5, 9), kept])
    change = diff_of(before, after)
    assert [[str(rule) for rule in rules] for rules in (change.born, change.lost)] == [
        ["#0001→1"],
        ["#0000→1"],
    ]
    assert (change.before[0].numerosity, change.after[0].numerosity, change.unchanged) == (5, 9, 1)
    assert change.policy == [PolicyChange("0", 1, 0, False, True), PolicyChange("1", 0, 1, False, True)]
    assert change.summary == (
        "1 rule only in A and 1 only in B; of those in both, 1 differing and 1 alike. "
        "The greedy move differs in 2 states: only A is right in 0, only B in 2."
    )


def test_rules_are_born_and_lost_only_where_one_population_grew_out_of_the_other():
    def views(seed):
        run = Run("corridor:5", seed=seed)
        return [(run.run(trials), run.populations[0].view())[1] for trials in (1, 50, 500)]

    one, other = views(0), views(1)
    for first, second in combinations(range(3), 2):
        assert " born, " in diff_of(one[first], one[second]).summary
        assert " only in A " in diff_of(one[second], one[first]).summary
    assert not any(diff_of(a, b).related for a in one for b in other)


def test_empty_populations_can_be_compared(view_of):
    empty, one = view_of("corridor:5", []), view_of("corridor:5", [("#####", 0, 1.0)])
    assert diff_of(empty, empty).summary.endswith("The policy is the same.")
    assert (len(diff_of(empty, one).born), len(diff_of(one, empty).lost)) == (1, 1)


def test_populations_of_other_shapes_are_refused(view_of):
    with pytest.raises(InputError, match="5-bit messages and 2 actions, the other 16-bit"):
        diff_of(view_of("corridor:5", []), view_of("maze4", []))
