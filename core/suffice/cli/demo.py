"""Label 1,797 handwritten digits, with their known labels playing the person."""

import argparse

from suffice.cli import options as shared
from suffice.cli.output import harmless


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_loop(parser)


def run(options: argparse.Namespace) -> None:
    from sklearn.datasets import load_digits

    from suffice.api.loop import Loop
    from suffice.api.settings import merged
    from suffice.cli.replay import in_words, replay

    settings = merged({"label_cost": 1.0, "error_cost": 20.0}, shared.settings(options))
    images, digits = load_digits(return_X_y=True)
    loop = Loop(images[:, images.std(axis=0) > 0], classes=list("0123456789"), **settings)
    print(
        f"Labelling {len(digits):,} handwritten digits (scikit-learn's copy of the UCI data). An answer costs "
        f"{settings['label_cost']:g}, a wrong label {settings['error_cost']:g}.\n",
        flush=True,
    )
    print(harmless(in_words(replay(loop, digits.astype(str).tolist()))))
    print("\nNow on your own file: suffice label FILE")
