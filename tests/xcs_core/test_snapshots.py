import contextlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from tests.test_format_1 import known_to
from worlds import InputError
from worlds.io.files import is_snapshot
from xcs_core import Run

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1.json"


@pytest.mark.parametrize("preset", ["barry", "butz-wilson", "long-chain"])
def test_700_trials_are_333_saved_and_367_more(preset, tmp_path):
    whole, first = Run("corridor:10", preset, seed=7), Run("corridor:10", preset, seed=7)
    whole.run(700)
    first.run(333)
    first.save(tmp_path / "run.json")
    second = Run.load(tmp_path / "run.json")
    assert list(second.rules()) == list(first.rules())
    second.run(367)
    assert second.rules().table.tobytes() == whole.rules().table.tobytes()
    assert second.rules().condition_texts == whole.rules().condition_texts


def test_a_snapshot_has_the_documented_fields_and_a_line_for_each_rule():
    run = Run("corridor:5")
    run.run(50)
    text = run.to_json().decode()
    document = json.loads(text)
    assert (document["format"], document["version"]) == ("xcsw-snapshot", 2)
    (population,) = document["populations"]
    for saved, rule in zip(population["classifiers"], run.rules(), strict=True):
        assert tuple(saved[name] for name in rule._fields[:8]) == rule[:8]
    assert sum('"mother"' in line for line in text.splitlines()) == len(run.rules())


def test_a_snapshot_of_format_1_opens_whole_and_goes_on():
    """The file is of a feudal run in mid-trial, with a watched rule. It must never be made again."""
    saved, run = json.loads(FORMAT_1.read_text()), Run.load(FORMAT_1)
    assert known_to(saved, json.loads(run.to_json())) == saved | {"version": 2}
    assert len(run.stack) == 2
    run.run(1500)
    assert run.curve().mean("steps", 100) < 10.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[: len(data) // 2], "not a whole snapshot"),
        (lambda data: data.replace(b'"version": 1', b'"version": 3', 1), "newer format"),
        (lambda data: data.replace(b"xcsw-snapshot", b"xcsw-world"), "not a snapshot"),
        (lambda data: data.replace(b'"slot":1}', b'"slot":0}'), "two rules have one slot"),
        (lambda data: data.replace(b'"fitness":', b'"fitnes":', 1), r"fitnes .*classifiers\[0\]"),
    ],
)
def test_a_broken_snapshot_says_what_is_wrong(change, message):
    with pytest.raises(InputError, match=message):
        Run.from_json(change(FORMAT_1.read_bytes()))


def test_a_snapshot_that_an_editor_has_saved_is_the_same():
    data = FORMAT_1.read_bytes()
    assert (
        Run.from_json(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")).to_json()
        == Run.from_json(data).to_json()
    )


def places(value, path=()):
    """The path to every part of a document, but only to the first two items of each list."""
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from places(value[key], (*path, key))


PLACES = [path for path in places(json.loads(FORMAT_1.read_text())) if path]
ODD = [
    None,
    -1,
    0,
    1,
    2,
    3,
    70,
    10**6,
    10**15,
    10**30,
    0.5,
    1e-320,
    1e249,
    -1e249,
    1e308,
    "",
    "01",
    [],
    [0, 0],
    {},
    True,
]


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(PLACES), st.sampled_from(ODD))
def test_a_damaged_snapshot_is_refused_or_runs(path, value):
    part = document = json.loads(FORMAT_1.read_text())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    with contextlib.suppress(InputError):
        run = Run.from_json(json.dumps(document).encode())
        began = run.time
        run.step()
        run.run(steps=300)
        assert run.time == began + 301
        assert all(
            population.view().rules.column("numerosity").sum() <= population.size
            for population in run.populations
        )


def test_the_limit_on_a_files_size_does_not_hold_for_a_snapshot(tmp_path, monkeypatch):
    run, path = Run("corridor:5"), tmp_path / "run.json"
    run.run(100)
    monkeypatch.setattr("worlds.support.limits.FILE_BYTES", 5000)
    run.save(path)
    assert is_snapshot(path) and Run.load(path).to_json() == run.to_json()
    path.write_bytes(path.read_bytes().replace(b"xcsw-snapshot", b"other"))
    with pytest.raises(InputError, match="larger than the limit"):
        Run.load(path)


def test_a_population_of_the_largest_size_opens_with_rules_in_its_spare_slots(monkeypatch):
    monkeypatch.setattr("worlds.support.limits.POPULATION", 30)
    run = Run("multiplexer:20", population_size=30)
    run.run(300)
    document = json.loads(run.to_json())
    document["populations"][0]["classifiers"][-1]["slot"] = 33
    assert len(Run.from_json(json.dumps(document).encode()).rules()) == len(run.rules())


def test_batches_of_rules_do_not_show_in_the_file_or_in_its_errors(monkeypatch):
    run = Run("multiplexer:6")
    run.run(100)
    whole = run.to_json()
    monkeypatch.setattr("xcs_core.snapshots.classifiers.BATCH", 3)
    assert run.to_json() == whole == Run.from_json(whole).to_json()
    document = json.loads(whole)
    document["populations"][0]["classifiers"][7]["fitness"] = "high"
    with pytest.raises(InputError, match=r"classifiers\[7\]\.fitness"):
        Run.from_json(json.dumps(document).encode())


@pytest.mark.parametrize("seed", [2**53, 2**53 + 1, 2**63 - 1])
def test_a_snapshot_survives_a_tool_that_reads_every_number_as_a_float(seed):
    run = Run("corridor:5", agent="feudal", seed=seed)
    run.run(steps=77)
    rounded = json.loads(run.to_json(), parse_int=lambda digits: int(float(digits)))
    assert Run.from_json(json.dumps(rounded).encode()).to_json() == run.to_json()


@pytest.mark.parametrize(
    ("world", "preset", "settings"),
    [
        ("corridor:12,slip=0.1", "barry", {"agent": "feudal", "average_chance": True}),
        ("woods101", "adaptive", {"memory": "learnt"}),
        ("corridor:12", "barry", {"agent": "segmented", "segments": "discovered"}),
    ],
)
def test_a_snapshots_pieces_are_of_the_moment_when_they_were_asked_for(world, preset, settings):
    run = Run(world, preset, **settings)
    run.run(601)  # A population's curve then has older rows too.
    whole, pieces = run.to_json(), run.json_pieces()
    run.run(700)
    assert b"".join(pieces) == whole
