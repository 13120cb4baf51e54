"""hypothesis strategies of inputs. Each is a function that returns one, and can be a suite's `strategy`."""

from ...layout.strategy import graphs
from .reading_order import handouts
from .scenes import boat_scenes, terrain_scenes

__all__ = ["boat_scenes", "graphs", "handouts", "terrain_scenes"]
