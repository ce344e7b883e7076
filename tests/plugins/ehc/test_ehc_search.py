"""NSGA-II, its folds, and running it after an interruption or on a cluster."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from geodecide.api.network import load_states
from geodecide.api.validation import folds
from geodecide_ehc import procedure
from geodecide_ehc import workers as workers_module
from geodecide_ehc.journal import Journal
from geodecide_ehc.search import pareto_front
from geodecide_ehc.settings import FULL, SAMPLINGS
from geodecide_ehc.trials import Candidate, recalls, retrain, search_trials


def stored(database):
    state = load_states(database, "ehc")["embankment"]
    return state.facts, {name: array.tolist() for name, array in state.arrays.items()}


def test_the_defaults_are_the_papers():
    assert (FULL.population, FULL.generations, FULL.repeats, FULL.folds) == (100, 100, 5, 5)


def test_search_finds_the_front_that_enumeration_finds():
    worth = np.random.default_rng(0).normal(size=(9, 2))

    def objectives(candidate):
        return (worth[list(candidate.features)].sum(axis=0) - abs(candidate.hidden - 6)).tolist()

    every = [Candidate(subset, 6) for size in (1, 2, 3) for subset in combinations(range(9), size)]
    values = np.array([objectives(candidate) for candidate in every])
    best = {each for each, value in zip(every, values, strict=True) if not (values > value).all(axis=1).any()}
    settings = replace(FULL, population=20, generations=30, max_features=3)
    front = pareto_front(lambda batch: [objectives(c) for c in batch], np.arange(9), 2, settings, lambda _: None)
    assert len(best) > 2 and set(front) == best


def test_search_ends_when_every_candidate_has_been_tried():
    front = pareto_front(lambda batch: [[each.hidden, 0] for each in batch], np.arange(1), 2, FULL, lambda _: None)
    assert front == [Candidate((0,), 8)]


def test_a_candidates_score_does_not_depend_on_the_others(graded):
    trials = search_trials(graded.training, 0)
    signal_, noise = Candidate((0, 1, 2, 3), 4), Candidate((4, 5), 4)
    together = recalls(trials, [noise, signal_])
    assert together[1:] == recalls(trials, [signal_])
    assert np.mean(together[1]) > 0.55 and np.mean(together[0]) < 0.35


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_a_folds_test_rows_are_neither_resampled_nor_trained_on(graded, sampling):
    examples, fold = graded.training, folds(graded.training.labels, 5, 0)[0]
    spoiled = examples.labels.copy()
    spoiled[fold[1]] = 0
    (honest,), (other,) = (
        np.array(retrain(each, fold, sampling, [Candidate((0, 1, 2), 2)], 0))
        for each in (examples, replace(examples, labels=spoiled))
    )
    assert honest.sum(axis=1).tolist() == examples.rows(fold[1]).counts.tolist()
    assert honest.sum(axis=0).tolist() == other.sum(axis=0).tolist()


def test_journal_survives_a_torn_line_and_knows_another_search(tmp_path):
    journal = Journal(tmp_path / "n.duckdb", "../any type", "first")
    journal.record({"a": 1})
    journal.record({"b": [0.1, 2]})
    journal.path.write_bytes(journal.path.read_bytes()[:-3])
    Journal(tmp_path / "n.duckdb", "../any type", "first").record({"c": 3})
    assert Journal(tmp_path / "n.duckdb", "../any type", "first").results == {"a": 1, "c": 3}
    other = Journal(tmp_path / "n.duckdb", "../any type", "second")
    assert other.superseded and not other.results and other.path.parent == tmp_path


def test_a_killed_search_holds_no_lock_and_resumes_to_the_same_model(
    trained, network, register, run, tiny, tmp_path, monkeypatch
):
    database = network(register())
    command = [sys.executable, "-m", "geodecide", "ehc", "train", database, *tiny]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not any(b"recall" in path.read_bytes() for path in tmp_path.glob("*.jsonl")):
                assert process.poll() is None
                time.sleep(0.005)
            if hasattr(signal, "SIGSTOP"):
                os.kill(process.pid, signal.SIGSTOP)
            (tmp_path / "more.csv").write_text("asset_id,asset_type,grade\nW1,gravity_wall,B\n")
            assert run("import", database, tmp_path / "more.csv").code == 0
        finally:
            process.kill()
    assert not load_states(database, "ehc")

    tried = []
    monkeypatch.setattr(procedure, "recalls", lambda trials, batch: tried.extend(batch) or recalls(trials, batch))
    result = run("ehc", "train", database, *tiny)
    assert result.code == 0 and "resuming" in result.err
    assert stored(database) == stored(trained)
    assert len(tried) < stored(database)[0]["study"]["search"]["candidates"]
    assert not list(tmp_path.glob("*.jsonl"))


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the list of processes from /proc")
def test_sigterm_leaves_no_workers_and_no_temporary_files(network, register, tmp_path):
    def running_in(session):
        """The command line of each live process of a session."""
        commands = []
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if os.getsid(int(folder.name)) == session:
                    commands.append((folder / "cmdline").read_text())
        return list(filter(None, commands))

    (temporary := tmp_path / "temporary").mkdir()
    command = [sys.executable, "-m", "geodecide", "ehc", "train", network(register()), "--jobs", "2"]
    environment = os.environ | {"TMPDIR": str(temporary), "JOBLIB_TEMP_FOLDER": str(temporary)}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as process:
        try:
            while sum("LokyProcess" in line for line in running_in(process.pid)) < 2:
                assert process.poll() is None
                time.sleep(0.05)
            time.sleep(0.2)
            process.terminate()
            errors = process.communicate(timeout=60)[1]  # This waits for every process that shares the pipe.
            assert process.returncode == 143 and "same command again" in errors
            assert "Traceback" not in errors and "Warning" not in errors
            time.sleep(0.2)
            assert not running_in(process.pid) and not list(temporary.iterdir())
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_ctrl_c_says_how_to_resume_and_keeps_the_old_model(trained, run, tiny, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = stored(trained)
    monkeypatch.setattr(procedure, "retrain", interrupt)
    result = run("ehc", "train", trained, *tiny, "--seed", "1")
    assert result.code == 130 and "same command again" in result.err
    assert stored(trained) == before
    assert "starting afresh" in run("ehc", "train", trained, *tiny, "--seed", "2").err


def test_two_processes_give_the_same_model_as_one(trained, run, tiny):
    before = stored(trained)
    assert run("ehc", "train", trained, *tiny, "--jobs", "2").code == 0
    assert stored(trained) == before


def test_a_dask_cluster_gives_the_same_model(trained, run, tiny):
    distributed = pytest.importorskip("distributed")
    before = stored(trained)
    with distributed.LocalCluster(
        n_workers=2,
        processes=False,  # Quicker to start. Over TCP, the work is still serialised.
        protocol="tcp://",
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        result = run("ehc", "train", trained, *tiny[:-2], "--scheduler", cluster.scheduler_address)
        assert result.code == 0, result.err
        with distributed.Client(cluster) as client:
            done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(done) == 2 and min(done.values()) > 0
    assert json.dumps(stored(trained)) == json.dumps(before)


def test_a_scheduler_that_does_not_answer_is_bad_input(trained, run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers_module, "_CLUSTER_TIMEOUT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = run("ehc", "train", trained, "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert result.code == 2 and "Cannot reach a Dask scheduler" in result.err


def test_scheduler_without_dask_names_the_extra(trained, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = run("ehc", "train", trained, "--scheduler", "unused")
    assert result.code == 2 and "geodecide[dask]" in result.err
