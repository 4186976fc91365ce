"""A job's colleagues: where its page is, who has a link, and what they are told."""

import contextlib
import ipaddress
import socket
from pathlib import Path
from urllib.parse import urlsplit

import attrs

from suffice.base.errors import InputError, unknown
from suffice.base.names import name_key, spelt_as
from suffice.job.labellers import checked_name
from suffice.storage.invitations import Invitations
from suffice.storage.invitations import new_token as new_token
from suffice.storage.opening import open_store
from suffice.storage.settled import settled_in

THIS_MACHINE = "127.0.0.1"


def _checked_url(url: str | None) -> str | None:
    if not url:
        return None
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        is_plain = not (parts.username or parts.query or parts.fragment) and parts.port != 0
        if parts.scheme in ("http", "https") and parts.hostname and is_plain:
            host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
            return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
    raise InputError(f"--public-url must be an address such as https://label.example.org; got {url!r}.")


@attrs.frozen
class Address:
    host: str = THIS_MACHINE
    port: int = 0
    public_url: str | None = attrs.field(default=None, converter=_checked_url)

    @property
    def is_everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "::")

    @property
    def is_local(self) -> bool:
        with contextlib.suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    @property
    def direct(self) -> str:
        name = socket.gethostname().lower() if self.is_everywhere else self.host.lower()
        return f"http://{f'[{name}]' if ':' in name else name}:{self.port}"

    def link(self, token: str) -> str:
        return f"{self.public_url or self.direct}/?token={token}"


class HasLinkError(InputError):
    """A new link would end the one that the person has."""


class Colleagues:
    """It has a connection of its own, so that checking a link never waits for an answer to reach the disk."""

    def __init__(self, job_path: Path) -> None:
        self._store = open_store(job_path)
        self.invitations = Invitations(self._store)

    def close(self) -> None:
        self._store.close()

    @property
    def address(self) -> Address:
        return Address(**self._store.notice("address") or {})

    def remember(self, address: Address) -> None:
        if not self._store.database.is_read_only:
            self._store.put_notice("address", attrs.asdict(address))

    def invite(self, name: str, replace: bool = False) -> str:
        """Returns the link."""
        settled = settled_in(self._store)
        name = self.spelt(name)
        if name_key(name) in map(name_key, (settled.settings.get("owner", ""), settled.first_owner)):
            raise InputError(f"{name} is the name of the job's owner. Give the colleague a name of their own.")
        if name in self.invitations.names and not replace:
            raise HasLinkError(f"{name} has a link already, and a new one would end it.")
        if not (address := self.address).port:  # the page has not run yet, and will take this port
            with socket.create_server((THIS_MACHINE, 0)) as free:
                self.remember(address := attrs.evolve(address, port=free.getsockname()[1]))
        return address.link(self.invitations.add(name))

    def revoke(self, name: str) -> None:
        if self.spelt(name) not in self.invitations.names:
            raise unknown("invited colleague", name, self.invitations.names)
        self.invitations.remove(self.spelt(name))

    def spelt(self, name: str) -> str:
        return spelt_as(checked_name(name).strip(), self.invitations.names)
