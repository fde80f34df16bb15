"""The rows of a comparison, as plain arrays: a worker needs no pandas to hold them."""

from dataclasses import dataclass

from crimetrics.arrays import Bools, Floats, Ints
from crimetrics.cohort.cohort import Cohort
from crimetrics.comparison.lineup import Lineup
from crimetrics.data.encoding import Encoder, Input, learn_encoder
from crimetrics.data.terms import Term
from crimetrics.learners.catalog import CARD
from crimetrics.scoring.points_card import answer_sheet


@dataclass(frozen=True, eq=False)
class Cases:
    inputs: tuple[Input, ...]
    terms: tuple[Term, ...]
    values: Floats
    """A line for each input."""
    cohort: Cohort
    training: Bools | None
    """Where the user fixed the split."""
    origin: Ints
    """Each row's place in the dataset."""
    site: Ints | None = None
    """Where each site is to be held out in turn."""

    def encoder(self, rows: Bools, model: str = "") -> tuple[Encoder, Floats]:
        """What these rows alone teach, and their matrix. The card's holds the answers as they are."""
        values = self.values.compress(rows, axis=1)
        encoder = (
            answer_sheet(self.inputs) if model == CARD else learn_encoder(self.inputs, self.terms, values)
        )
        return encoder, encoder.transform(values)

    @property
    def lineup(self) -> Lineup:
        return Lineup.of(timed=bool(self.cohort.horizons))

    @property
    def event(self) -> Bools:
        return self.cohort.event
