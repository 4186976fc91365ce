"""Renames a job's class, or merges it into another."""

from suffice.base.errors import InputError, unknown
from suffice.files.job import FileJob
from suffice.storage.store import Line
from suffice.targets.renames import Rename
from suffice.targets.spelling import class_meant, essence


def rename(job: FileJob, old: str, new: str) -> Rename:
    with job.transaction():
        classes = job.target.choices(job.classes)
        if (meant := class_meant(old, classes)) is None:
            raise unknown("class", old, classes)
        others = [name for name in classes if name != meant]
        new = class_meant(new, others) or new.strip()
        if essence(new) == "" or not new.isprintable():
            raise InputError("A class needs a name that can be seen, on one line.")
        if new == meant:
            raise InputError(f"The class is called {new!r} already.")
        if new in others and len(others) == 1:
            raise InputError("That would leave only one class, and nothing to decide. Add another class first.")
        key = job.store.append([Line("rename", value={"old": meant, "new": new, "classes": classes})])
    return Rename(key, meant, new, tuple(classes))


def undo_rename(job: FileJob) -> Rename:
    with job.transaction():
        if not (renames := job.renames.in_force):
            raise InputError("No class has been renamed or merged, so there is nothing to undo.")
        job.store.append([Line("undo", value=renames[-1].id)])
    return renames[-1]
