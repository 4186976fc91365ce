"""Expected error reduction on a Gaussian process."""

from typing import ClassVar

import attrs

from suffice_plugins.utilities.mc import Mc


@attrs.frozen
class GpMinRisk(Mc):
    """`mc` on the Gaussian process, as Freytag et al. compare with it."""

    preset: ClassVar[str] = "emoc"
