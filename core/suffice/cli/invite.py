"""Give a colleague a link of their own to the job's page, or end it."""

import argparse
import contextlib

from suffice.base.errors import InputError
from suffice.cli import options as shared
from suffice.cli.output import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_job(parser)
    parser.add_argument("name", metavar="NAME", help="the name that their answers will bear")
    parser.add_argument("--revoke", action="store_true", help="end their link at once; their answers stay")


def run(options: argparse.Namespace) -> None:
    from suffice.files.opening import command, existing_job_path
    from suffice.team.invitations import Colleagues

    with contextlib.closing(Colleagues(existing_job_path(options.file, options.job))) as team:
        if options.revoke:
            team.revoke(options.name)
            print(one_line(f"The link of {options.name} has ended. Their answers stay."))
            return
        if (spelt := team.spelt(options.name)) != options.name.strip():
            raise InputError(
                f"{spelt} has a link already, and a new one would end it. To replace it, write the name as {spelt!r}. "
                "Give another person another name."
            )
        link = team.invite(options.name, replace=True)
        address = team.address
    print(one_line(f"Send {options.name} this link. It is shown only now, and replaces any earlier one of theirs."))
    print(link)
    if address.is_local and not address.public_url:
        serve = command("label", options.file, options.job, "--web", "--host", "ADDRESS")
        print(one_line(f"It works only on this machine. To serve others, run this and invite them again: {serve}"))
