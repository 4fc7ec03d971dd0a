"""What the plan finds out about a model that must look at each point."""

from msgspec import Struct

from metrofit.models.curve import Curve
from metrofit.models.digest import Digest
from metrofit.models.mode import Mode


class Peak(Struct, frozen=True):
    curve: Curve
    mode: Mode
    rival: dict[str, float] | None = None  # the parameters of another solution of like weight
    digest: Digest | None = None  # which stands for the points, if they are very many
