"""Label 1,797 handwritten digits, with their known labels playing the person."""

import argparse

from suffice.cli import options as shared
from suffice.cli.output import harmless

_WRONG_SHARE = 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--old-labels", action="store_true", help="check old labels, of which one in ten is wrong")
    shared.add_loop(parser)


def run(options: argparse.Namespace) -> None:
    import numpy as np
    import pandas as pd
    from sklearn.datasets import load_digits

    from suffice.base.options import Options
    from suffice.cli.replay import in_words, replay
    from suffice.files.settings import without_a_job

    settings = without_a_job({"label_cost": 1.0, "error_cost": 20.0, **shared.settings(options)})
    images, digits = load_digits(return_X_y=True)
    if options.old_labels:
        rng = np.random.default_rng(0)
        old = (digits + rng.integers(1, 10, len(digits)) * (rng.random(len(digits)) < _WRONG_SHARE)) % 10
        settings["guesses"] = pd.Series(old.astype(str), name="old labels")
        print(f"Every digit has an old label. {(old != digits).sum():,} of them have been made wrong at random.")
    loop_options = Options.among({**settings, "classes": list("0123456789")})
    print(
        f"Labelling {len(digits):,} handwritten digits (scikit-learn's copy of the UCI data). An answer costs "
        f"{settings['label_cost']:g}, a wrong label {settings['error_cost']:g}.\n",
        flush=True,
    )
    print(harmless(in_words(replay(images[:, images.std(axis=0) > 0], loop_options, digits.astype(str).tolist()))))
    print(f"\nNow on your own file: suffice label FILE{' --guess COLUMN' if options.old_labels else ''}")
