import pandas as pd

from helpers import write_csv
from suffice.files.opening import open_job


def test_a_job_opens_after_a_few_guesses_that_each_name_another_class(tmp_path):
    classes = [f"kind {letter}" for letter in "abcdefghijklmnopqrstuvwxy"]
    path = write_csv(tmp_path / "pile.csv", pd.DataFrame({"size": range(100), "label": [*classes, *[""] * 75]}))
    with open_job(path, None, {"config": "paper"}, create=True) as job:
        for row, label in enumerate(classes, 50):
            job.store_guess("model", row, label, None)
    with open_job(path, None, {}, create=False) as job:
        assert job.guess_sources == ["model"]
        assert sorted(job.classes) == classes
