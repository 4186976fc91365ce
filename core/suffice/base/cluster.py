"""Runs tasks on dask workers, which need suffice and its plugins, or else in this process."""

import contextlib
import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from suffice.base.errors import InputError
from suffice.base.extras import require

_Value = TypeVar("_Value")
# The name of what many tasks share, which is the function's first argument, and its other arguments.
Work = tuple[str, tuple[Any, ...]]

_QUEUED = 2_000


def run_all(
    function: Callable[..., _Value],
    shared: Mapping[str, Any],
    work: Sequence[Work],
    workers: int | None,
    scheduler: str | None,
) -> Iterator[tuple[int, _Value | Exception]]:
    """Each result with its place in `work`, as it finishes. A task that fails on a worker gives its exception."""
    if not work or (workers == 0 and scheduler is None):
        yield from ((place, function(shared[name], *arguments)) for place, (name, arguments) in enumerate(work))
        return
    require("distributed")
    import cloudpickle
    from distributed import as_completed

    with _client(workers, scheduler) as client:
        # As a task, not scattered: the scheduler can then make it again when a worker dies.
        names = {name for name, _ in work}
        data = {name: client.submit(_unpacked, cloudpickle.dumps(shared[name])) for name in names}
        waiting = iter(enumerate(work))
        places = {}
        finished = as_completed(loop=client.loop)

        def submit_next() -> None:
            for place, (name, arguments) in waiting:
                future = client.submit(_run, function, data[name], _Opaque(arguments), pure=False)
                places[future.key] = place
                finished.add(future)
                return

        for _ in range(_QUEUED):
            submit_next()
        for future in finished:
            try:
                result = future.result()
            except Exception as error:  # such as a task that kills every worker that takes it
                if client.status != "running":
                    raise InputError("The scheduler is gone. Run the same command again when it is back.") from error
                result = error
            yield places.pop(future.key), result
            future.release()
            submit_next()


class _Opaque:
    """Keeps dask from searching a value for tasks, and from moving it with plain pickle."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpacked, (cloudpickle.dumps(self.value),)


def _unpacked(packed: bytes) -> _Opaque:
    return _Opaque(pickle.loads(packed))


def _run(function: Callable[..., _Value], shared: _Opaque, arguments: _Opaque) -> _Value:
    return function(shared.value, *arguments.value)


@contextlib.contextmanager
def _client(workers: int | None, scheduler: str | None) -> Iterator[Any]:
    import dask
    import joblib  # type: ignore[import-untyped, unused-ignore]
    from distributed import Client, LocalCluster

    with contextlib.ExitStack() as stack:
        target: Any = scheduler
        if scheduler is None:
            # With dask's own value, the C library returns every array's memory at once, which halves the speed.
            stack.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}))
            local = LocalCluster(
                n_workers=workers or joblib.cpu_count(),  # this process's share, not the machine's cores
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
            target = stack.enter_context(local)
        try:
            client = Client(target, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a dask scheduler at {scheduler} ({error}). Check the address.") from error
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")
        yield stack.enter_context(client)
