"""Label a file, in the terminal or the browser. Every answer is saved at once, and the same command resumes."""

import argparse

from suffice.base.errors import InputError
from suffice.cli import options as shared


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--web", action="store_true", help="label in the browser")
    parser.add_argument(
        "--port", type=int, metavar="N", help="with --web: the port (default: the job's last, or a free one)"
    )
    parser.add_argument("--host", metavar="ADDRESS", help="with --web: where to listen; 0.0.0.0 serves the network")
    parser.add_argument("--public-url", metavar="URL", help="with --web: the address of a proxy that colleagues use")
    parser.add_argument("--no-browser", action="store_true", help="with --web: only print the address")
    shared.add_new_job(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import open_job

    place = {key: value for key in ("host", "port", "public_url") if (value := getattr(options, key)) is not None}
    if place.keys() - {"port"} and not options.web:
        raise InputError("--host and --public-url are for the page. Add --web.")
    if place.get("host") == "":
        raise InputError(
            "--host needs an address, such as 0.0.0.0 for the whole network or 127.0.0.1 for this machine."
        )
    with open_job(options.file, options.job, shared.settings(options), create=True) as job:
        person = job.person(options.person)
        if options.person and (options.web or (not job.owner and person in map(job.labeller, options.trust or ()))):
            job.configure({"owner": person})
        if options.web:
            from suffice.web.server import serve

            serve(job, place, open_browser=not options.no_browser)
        else:
            from suffice.cli.terminal import Interview

            Interview(job, options.job, person).run()
