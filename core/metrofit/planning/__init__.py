"""From a request to a plan: which noise, which degrees, and what their runs need of the points."""

from metrofit.planning.plan import JUMP, Plan
from metrofit.planning.planner import plan

__all__ = ["JUMP", "Plan", "plan"]
