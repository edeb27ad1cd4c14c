"""Sweep folders outlive the release that wrote them.

The fixture is release 0.1.0's `xcsw sweep corridor:4 --vary agent=flat,feudal --runs 2 --trials 12`.
Never write it again.
"""

import csv
import importlib
import json
import re
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from tui.commands import main
from worlds import load_world
from worlds.support.errors import InputError
from xcs_core import Run, engine
from xcs_core.studies import ReplayWarning, Setting, Study, folder, grid, manifest, replay, sweep
from xcs_core.studies.papers import measures

STUDY = Study(
    "sweep", grid("corridor:4", {"agent": ["flat", "feudal"]}, trials=12), runs=2, exhibits=lambda _: []
)
MORE = replace(STUDY, runs=3)


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "BEHAVIOUR", 1)
    return shutil.copytree(Path(__file__).parent / "fixtures/format-1", tmp_path / "sweep")


def contents(out, pattern="runs/*"):
    return {file: file.read_bytes() for file in out.glob(pattern)}


def edit(file, change):
    change(document := json.loads(file.read_text()))
    file.write_text(json.dumps(document))


def test_a_released_sweep_goes_on_and_keeps_the_versions_that_made_it(released, monkeypatch):
    before, versions = contents(released), json.loads((released / "sweep.json").read_text())["software"]
    monkeypatch.setattr(folder, "software", lambda: {"xcs-workbench": "9.9"})
    for _ in range(2):
        assert [len(runs) for runs in sweep(MORE, released, jobs=1)] == [3, 3]
        assert len(contents(released)) == 6 and before.items() < contents(released).items()
        assert json.loads((released / "sweep.json").read_text())["software"] == versions
        report = (released / "report.md").read_text()
        assert "xcs-workbench 0.1.0" in report and "(4 runs)" in report and "9.9 (2 runs)" in report


@pytest.mark.parametrize("behaviour", [1, 99])
def test_a_released_run_replays_as_it_was_stored(released, monkeypatch, behaviour):
    monkeypatch.setattr(engine, "BEHAVIOUR", behaviour)
    stored = [list(runs["steps"]) for runs in sweep(STUDY, released, jobs=1)]
    with warnings.catch_warnings(action="error", category=ReplayWarning):
        assert [[replay(released, setting, seed).steps for seed in (0, 1)] for setting in (1, 2)] == stored
    assert json.loads((released / "sweep.json").read_text())["behaviour"] == 1


@pytest.mark.parametrize("through_jq", [False, True])
def test_a_released_sweep_of_given_rules_replays_and_goes_on(tmp_path, monkeypatch, through_jq):
    """The release wrote their origins as numbers, and the names of the runs' files depend on those."""
    monkeypatch.setattr(engine, "BEHAVIOUR", 1)
    out = shutil.copytree(Path(__file__).parent / "fixtures/format-1-preloaded", tmp_path / "sweep")
    if through_jq:
        (out / "sweep.json").write_text(re.sub(r"\.0(?=,?\n)", "", (out / "sweep.json").read_text()))
    before, read = contents(out), folder.Folder.read(out)
    rules = read.manifest.spec(read.manifest.settings[0], 0).population
    assert [rule.origin for rule in rules] == ["ga", "covering", "ga", "covering", "covering"]
    assert replay(out, 1, 0).steps == read.outcome(1, 0).values["steps"] == 45
    sweep(Study("preloaded", [Setting("corridor:3", trials=5, population=rules)], runs=2), out, jobs=1)
    assert len(contents(out)) == 2 and before.items() < contents(out).items()


def test_two_behaviours_are_never_mixed(released, monkeypatch):
    monkeypatch.setattr(engine, "BEHAVIOUR", 99)
    next(released.glob("runs/*")).write_text("damaged")
    before = contents(released, "**/*.*")
    for study in (STUDY, MORE):
        with pytest.raises(InputError, match=r"another version .*0\.1\.0"):
            sweep(study, released, jobs=1)
    assert contents(released, "**/*.*") == before
    with pytest.warns(ReplayWarning, match="no stored result at trial 5"):
        assert replay(released, 1, 0, trials=5).trials == 5


def test_a_gym_world_is_the_one_that_was_swept_before_it_had_a_grid_and_named_actions(tmp_path):
    def study(world, runs):
        return replace(STUDY, settings=grid(world, {}, trials=3), runs=runs)

    lake = load_world("gym:FrozenLake-v1")
    sweep(study(structs.replace(lake, grid=None, action_names=()), 1), tmp_path, jobs=1)
    before = contents(tmp_path)
    sweep(study(lake, 2), tmp_path, jobs=1)
    assert len(contents(tmp_path)) == 2 and before.items() < contents(tmp_path).items()
    with pytest.raises(InputError, match="other settings, worlds or seeds"):
        sweep(study(structs.replace(lake, edges=lake.edges[::-1]), 2), tmp_path, jobs=1)


def test_a_replay_that_differs_says_so(released, capsys):
    for file in released.glob("runs/*"):
        edit(file, lambda run: run[0].update(macroclassifiers=777))
    assert main(["replay", str(released), "1", "0", "--save", str(released / "run.json")]) == 0
    assert "differs from the stored run: macroclassifiers is" in capsys.readouterr().err
    assert Run.load(released / "run.json").trials == 12


def test_a_parameter_that_is_newer_than_the_sweep_takes_its_default(released):
    def forget(document):
        for setting in document["settings"]:
            names = [document["code"], document["measure"]]
            stem = manifest.digest([*names, setting | {"columns": {}}])
            del setting["parameters"]["teleport_steps"]
            older = manifest.digest([*names, setting | {"columns": {}}])
            for seed in (0, 1):
                (released / f"runs/{stem}-{seed}.json").rename(released / f"runs/{older}-{seed}.json")

    edit(released / "sweep.json", forget)
    before = contents(released)
    sweep(MORE, released, jobs=1)
    assert len(contents(released)) == 6 and before.items() < contents(released).items()


def test_a_result_that_is_newer_than_some_runs_is_averaged_over_the_others(released, monkeypatch):
    summary = Run.summary
    monkeypatch.setattr(Run, "summary", lambda run: summary(run) | {"novelty": 0.5})
    sweep(MORE, released, jobs=1)
    rows = csv.DictReader((released / "summary.csv").read_text().splitlines())
    assert [(row["runs"], row["mean"]) for row in rows if row["measure"] == "novelty"] == [("1", "0.5")] * 2
    with warnings.catch_warnings(action="error", category=ReplayWarning):
        replay(released, 1, 0)


def test_the_papers_measures_are_known_by_their_released_digests(released):
    edit(released / "sweep.json", lambda document: document.update(measure="391858ede48d5dbd"))
    assert [folder.Folder.read(released).manifest.measure] == manifest.measure_ids(measures.flat)


def test_a_comment_in_a_measures_module_changes_nothing(tmp_path, monkeypatch):
    def study(source):
        (tmp_path / "own_measures.py").write_text(source)
        module = importlib.reload(importlib.import_module("own_measures"))
        return replace(STUDY, measure=module.measure)

    monkeypatch.syspath_prepend(tmp_path)
    source = "def measure(run):\n    return {'one': 1}\n"
    sweep(study(source), tmp_path / "out", jobs=1)
    sweep(study("# A comment.\n" + source), tmp_path / "out", jobs=1)
    with pytest.raises(InputError, match="other measures"):
        sweep(study(source.replace("1", "11")), tmp_path / "out", jobs=1)
