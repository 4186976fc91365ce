"""Who has a link to the page. A token is stored only as its hash."""

import hashlib
import secrets

from suffice.storage.store import Store


class Invitations:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def names(self) -> list[str]:
        return list(self._by_hash().values())

    def holder_of(self, token: str) -> str | None:
        return self._by_hash().get(_hashed(token))

    def add(self, name: str) -> str:
        """A new token, in place of any that the person had."""
        token = new_token()
        with self._store.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO invitations VALUES (?, ?)", (name, _hashed(token)))
        return token

    def remove(self, name: str) -> None:
        with self._store.database.writing() as connection:
            connection.execute("DELETE FROM invitations WHERE name = ?", (name,))

    def _by_hash(self) -> dict[str, str]:
        with self._store.database.reading() as connection:
            return dict(connection.execute("SELECT hash, name FROM invitations ORDER BY name"))


def new_token() -> str:
    return secrets.token_urlsafe(24)


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode("utf-8", "replace")).hexdigest()  # 192 random bits need no salt
