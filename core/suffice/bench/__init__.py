"""Compare strategies. Needs the extra `bench`."""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Summary", "run_experiment", "utility_map"]

if TYPE_CHECKING:
    from suffice.bench.maps import utility_map
    from suffice.bench.run import Summary, run_experiment
else:
    # A worker's threads import this package's modules at the same time, which can deadlock if it imports them too.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'suffice.bench' has no attribute {name!r}")
        return getattr(importlib.import_module(f"suffice.bench.{'maps' if name == 'utility_map' else 'run'}"), name)
