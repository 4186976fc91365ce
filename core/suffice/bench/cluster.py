"""Runs trials on dask workers, which need suffice and its plugins but no shared disk."""

import contextlib
import logging
import pickle
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from suffice.base.errors import InputError
from suffice.bench.datasets import Dataset
from suffice.bench.replay import Run, run_trial

# The name of a data set, and the other arguments of `run_trial`.
Work = tuple[str, tuple[Any, ...]]

_QUEUED = 2_000


def run_all(
    datasets: Mapping[str, Dataset], work: Sequence[Work], workers: int | None, scheduler: str | None
) -> Iterator[tuple[int, Run]]:
    """Each run with its place in `work`, as it finishes."""
    if not work or (workers == 0 and scheduler is None):
        yield from ((place, run_trial(datasets[name], *arguments)) for place, (name, arguments) in enumerate(work))
        return
    from distributed import as_completed

    with _client(workers, scheduler) as client:
        # As a task, not scattered: the scheduler can then make the data again when a worker dies.
        data = {name: client.submit(pickle.loads, pickle.dumps(datasets[name])) for name in {name for name, _ in work}}
        waiting, places, finished = iter(enumerate(work)), {}, as_completed(loop=client.loop)

        def submit_next() -> None:
            for place, (name, arguments) in waiting:
                future = client.submit(_run, data[name], _Opaque(arguments), pure=False)
                places[future.key] = place
                finished.add(future)
                return

        for _ in range(_QUEUED):
            submit_next()
        for future in finished:
            try:
                run = future.result()
            except Exception as error:  # such as a run that kills every worker that takes it
                if client.status != "running":
                    raise InputError("The scheduler is gone. The same command resumes the experiment.") from error
                run = {"failed": f"{type(error).__name__}: {error}"}
            yield places.pop(future.key), run
            future.release()
            submit_next()


class _Opaque:
    """Keeps dask from searching the arguments for tasks."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self.arguments = arguments


def _run(dataset: Dataset, work: _Opaque) -> Run:
    return run_trial(dataset, *work.arguments)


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
        yield stack.enter_context(client)
