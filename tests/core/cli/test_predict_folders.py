"""A folder of Parquet files in, a folder out."""

import os
import signal
import threading

import pandas as pd
import pytest

from helpers import flowers, wait_for, write_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def parts(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = flowers()
    write_csv("f.csv", table.assign(label=table["label"].where(table.index % 5 == 0, "")))
    assert cli("label", "f.csv", typed="q\n").code == 0
    (tmp_path / "in" / "deep").mkdir(parents=True)
    for part in range(16):
        table.sample(300, replace=True, random_state=part).to_parquet(f"in/deep/{part}.parquet", row_group_size=110)
    table[:0].to_parquet("in/empty.parquet")
    return tmp_path


def test_a_cluster_gives_the_same_though_a_worker_is_killed(cli, parts):
    from distributed import Client, LocalCluster

    assert "Wrote 4,800 rows" in cli("predict", "f.csv", "in", "--out", "here").out
    place = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster, Client(cluster) as client:
        victim, written = next(iter(client.run(os.getpid).values())), []

        def kill():
            wait_for(lambda: list(parts.glob("there/deep/*.parquet")))
            os.kill(victim, signal.SIGKILL)
            written.extend(parts.glob("there/deep/*.parquet"))

        (killer := threading.Thread(target=kill)).start()
        ran = cli("predict", "f.csv", "in", "--out", "there", "--scheduler", cluster.scheduler_address)
        killer.join()
    assert (ran.code, "unlike" in ran.out, len(written) < 16) == (0, False, True)
    here = pd.read_parquet("here/deep")
    pd.testing.assert_frame_equal(pd.read_parquet("there/deep"), here)
    assert (len(here), (here["suffice_label"] == here["label"]).mean() > 0.9) == (4800, True)


def test_a_fault_is_named_before_anything_is_written(cli, parts):
    assert "apart from" in cli("predict", "f.csv", "in", "--out", "in/out").err
    (parts / "mine").mkdir()
    flowers().to_parquet("mine/empty.parquet")
    assert "not as suffice wrote it" in cli("predict", "f.csv", "in", "--out", "mine").err
    flowers().drop(columns="garden").to_parquet("in/z.parquet")
    assert "z.parquet lacks the column 'garden'" in cli("predict", "f.csv", "in", "--out", "out").err
    assert not (parts / "out").exists()
