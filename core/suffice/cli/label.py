"""Label a file, in the terminal or the browser. Every answer is saved at once, and the same command resumes."""

import argparse

from suffice.cli import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--web", action="store_true", help="label in the browser")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="with --web: the port (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="with --web: only print the address")
    shared.add_new_job(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job

    with open_job(options.file, options.job, shared.settings(options), create=True) as job:
        person = job.labeller(options.person)
        if options.web:
            from suffice.web.server import serve

            serve(job, person, options.port, open_browser=not options.no_browser)
        else:
            from suffice.cli.terminal import Interview

            Interview(job, options.job, person).run()
