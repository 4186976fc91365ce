"""Label a file. Every answer is saved at once, and the same command resumes."""

import argparse

from suffice.cli import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_new_job(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.api.file_job import open_job
    from suffice.cli.terminal import Interview

    with open_job(options.file, options.job, shared.settings(options), create=True) as job:
        Interview(job).run()
