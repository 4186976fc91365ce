"""Takes a class by one key or by name, from a terminal or from piped lines."""

import sys
from collections.abc import Sequence
from typing import Any

import attrs

from suffice.base.errors import InputError
from suffice.cli.output import one_line
from suffice.files.job import FileJob
from suffice.targets.base import DoubtfulLabel, Label
from suffice.targets.spelling import class_meant

_COMMANDS = {"s": "skip", "skip": "skip", "u": "undo", "undo": "undo", "q": "quit", "quit": "quit"}


@attrs.frozen
class Reply:
    """A command (`skip`, `undo`, `quit` or `again`), or else a label."""

    command: str | None = None
    label: Label = None
    is_confirmed: bool = False


def keys_for(places: Sequence[str | None]) -> dict[str, str]:
    """The keys 1 to 9, unless a class's own name starts with a digit or there are too many."""
    classes = [name for name in places if name is not None]
    if all(len(name) == 1 and name.isdigit() for name in classes):
        return {name: name for name in classes}
    if len(places) > 9 or any(name[:1].isdigit() for name in classes):
        return {}
    return {str(number): name for number, name in enumerate(places, 1) if name is not None}


class Keyboard:
    def __init__(self) -> None:
        self.interactive = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
        self._unread: str | None = None

    def choose(self, job: FileJob, row: int) -> Reply:
        if not job.has_classes:
            return self._number(job, row)
        target = job.target
        names = target.choices(job.classes)
        keys = keys_for(job.class_on_each_key)
        # While numbers are still becoming classes, "1" may be the start of "12".
        instant = keys if target.declared or any(key != name for key, name in keys.items()) else {}
        if (typed := self._line("> ", list(instant), names)) is None:
            return Reply("quit")
        if (name := typed if typed in names else keys.get(typed) or class_meant(typed, names)) is not None:
            return Reply(label=job.parse(name))
        if command := _COMMANDS.get(typed.lower().removeprefix("/")) if typed else "again":
            return Reply(command)
        if typed.startswith("+") and typed[1:].strip():
            return Reply(label=typed[1:].strip())
        try:
            if typed.isdigit() and instant:
                raise DoubtfulLabel("That is no class.")
            return Reply(label=job.parse(typed))
        except DoubtfulLabel as doubt:
            return Reply(label=job.parse(typed, insist=True)) if self._insists(typed, doubt) else Reply("again")

    def _number(self, job: FileJob, row: int) -> Reply:
        if (typed := self._line("> ", [], [])) is None:
            return Reply("quit")
        if command := _COMMANDS.get(typed.lower().removeprefix("/")) if typed else "again":
            return Reply(command)
        try:
            value = job.parse(typed)
            job.query(row, value)
            return Reply(label=value)
        except DoubtfulLabel as doubt:
            if self.confirms(f"{doubt} Save {job.target.show(value)} all the same?"):
                return Reply(label=value, is_confirmed=True)
        except InputError as error:
            print(one_line(str(error)))
        return Reply("again")

    def confirms(self, question: str) -> bool:
        typed = self._line(f"{one_line(question)} [y/N] ", [], [])
        is_yes = (typed or "").lower() in ("y", "yes")
        if not self.interactive and not is_yes and (typed or "").lower() not in ("n", "no"):
            self._unread = typed  # the line was meant for the row
        return is_yes

    def _insists(self, typed: str, doubt: DoubtfulLabel) -> bool:
        if not self.interactive:  # the next line was meant for the next row, so it must not be taken for a yes
            print(one_line(f"{doubt} To add it, put + before it."))
            return False
        return self.confirms(f"{doubt} Add {typed!r} as a new class?")

    def _line(self, prompt: str, instant: Sequence[str], words: Sequence[str]) -> str | None:
        if (unread := self._unread) is not None:
            self._unread = None
            return unread
        try:
            return (_edited_line(prompt, instant, words) if self.interactive else input(prompt)).strip()
        except (EOFError, KeyboardInterrupt, RuntimeError):  # RuntimeError: there is no standard input
            return None


def _edited_line(message: str, instant: Sequence[str], words: Sequence[str]) -> str:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.application import get_app
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.filters import Condition
    from prompt_toolkit.key_binding import KeyBindings

    def accept(event: Any) -> None:
        event.current_buffer.insert_text(event.data)
        event.current_buffer.validate_and_handle()

    bindings = KeyBindings()
    for key in instant:
        bindings.add(key, filter=Condition(lambda: not get_app().current_buffer.text))(accept)
    completer = WordCompleter(list(words), ignore_case=True, sentence=True, match_middle=True)
    session: PromptSession[str] = PromptSession(key_bindings=bindings, completer=completer, reserve_space_for_menu=0)
    # Asking a terminal where its cursor is makes some of them wait or complain.
    setattr(session.output, "enable_cpr", False)  # noqa: B010
    return session.prompt(message, complete_while_typing=False)
