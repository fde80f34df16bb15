"""Neural networks with one hidden layer and weight decay."""

from typing import ClassVar

from crimetrics.arrays import Bools, Floats
from crimetrics.learners.learner import Learner, share_fits
from crimetrics.learners.rectified import fit_rectified
from crimetrics.learners.settings import Grid, Setting, number, one_of, whole
from crimetrics.learners.sigmoid import fit_sigmoid
from crimetrics.scoring.network import Network


class NeuralNetwork(Learner):
    """`hidden` units, fitted to the log loss plus `decay` times the squared weights.

    With logistic `units` it is the classical network. With rectified ones it is the mean of several.
    """

    allowed: ClassVar = {
        "hidden": whole(1, 200),
        "decay": number(0, 10_000),
        "units": one_of("logistic", "rectified"),
    }

    def __init__(
        self, hidden: int = 3, decay: float = 0.1, random_state: int | None = 0, units: str = "logistic"
    ) -> None:
        self.hidden = hidden
        self.decay = decay
        self.random_state = random_state
        self.units = units

    @classmethod
    def default_grid(cls, rows: int, columns: int) -> Grid:
        if rows < 2000:
            return {"hidden": [1, 3, 8], "decay": [0.3, 3, 10]}
        decays = [4, 13, 30] if rows < 25_000 else [6, 20] if rows < 50_000 else [12]
        return {"units": ["rectified"], "hidden": [16], "decay": decays}

    @classmethod
    def default_settings(cls, rows: int, columns: int) -> list[Setting]:
        """Where the effects are straight, a single logistic unit is hard to beat."""
        settings, simplest = super().default_settings(rows, columns), {"hidden": 1, "decay": 3}
        return settings if simplest in settings else [simplest, *settings]

    def setting(self) -> Setting:
        """The classical network is known by its size and decay alone."""
        return {key: value for key, value in super().setting().items() if value != "logistic"}

    @classmethod
    def fit_rules(cls, columns: Floats, event: Bools, settings: list[Setting], seed: int) -> list[Network]:
        def fit(group: list[Setting]) -> list[Network]:
            train = fit_rectified if group[0].get("units") == "rectified" else fit_sigmoid
            return train(columns, event, group[0]["hidden"], [each["decay"] for each in group], seed)

        return share_fits(settings, "decay", fit)
