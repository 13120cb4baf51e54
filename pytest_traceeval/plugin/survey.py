"""What collection found. Under xdist only the workers collect, and they send this to the controller."""

from dataclasses import dataclass, field


@dataclass
class Survey:
    whole: dict[str, bool] = field(default_factory=dict)
    """Each suite of the session by the path of its settings, and whether its whole folder was asked for."""
    selected: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each suite's name, the key of each selected item by its node id."""
    refusal: str = ""
    """Why nothing may run."""
    recovered: list[str] = field(default_factory=list)
