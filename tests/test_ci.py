"""The steps that .ci/run does in the background."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = """
set -euo pipefail
source {helpers}
trap end_background EXIT
steps() {{ echo "the log"; touch started; {background}; echo "went on"; }}
start_background log steps
until [ -e started ]; do sleep 0.01; done
{foreground}
await_background
"""


@pytest.mark.parametrize(
    ("background", "foreground", "status"),
    [("sleep 20 | cat", "(exit 3)", 3), ("(exit 4)", "true", 4), ("true", "true", 0)],
    ids=["foreground fails", "background fails", "both pass"],
)
def test_the_log_is_shown_and_nothing_runs_on(tmp_path, background, foreground, status):
    helpers = Path(__file__).parents[1] / ".ci/background.sh"
    script = SCRIPT.format(helpers=f"'{helpers}'", background=background, foreground=foreground)
    # Every process inherits descriptor 3, so the output ends only when the last of them has.
    ran = subprocess.run(
        ["bash", "-c", f"exec 3>&1\n{script}"], cwd=tmp_path, capture_output=True, text=True, timeout=10
    )
    assert (ran.returncode, ran.stdout.count("the log"), "went on" in ran.stdout) == (status, 1, status == 0)
