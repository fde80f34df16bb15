"""Recognising a file in which every row is repeated, though no column identifies people."""

import math

import pandas as pd

from crimetrics.data.dataset import Dataset
from crimetrics.data.units.people import ALL_DIFFERENT
from crimetrics.errors import InputError

FEWEST_COMBINATIONS = 30
"""Different people give this many combinations an even count each in one file of a billion."""
_TIMES = {2: "twice", 3: "three times", 4: "four times"}
"""Not five or ten: published counts, from which rows may be rebuilt, are often rounded to those."""


def ask_about_copies(dataset: Dataset) -> None:
    """Stacking a file on itself, or a merge that matches each row twice, leaves only such multiples."""
    # Standard errors by cluster already allow for the copies.
    columns = [] if dataset.many("cluster") else [each for own in dataset.columns.values() for each in own]
    if math.gcd(*(rows for column in columns for rows in column.counts[:100].tolist())) < 2:
        return
    counts = pd.DataFrame({at: column.codes for at, column in enumerate(columns)}).value_counts()
    if len(counts) >= FEWEST_COMBINATIONS and (times := _TIMES.get(math.gcd(*counts.tolist()))):
        raise InputError(
            f"In {columns[0].source}, every row seems to occur {times}, in the columns in use, so each "
            "person would be counted as several. Delete the copies, or add a column that identifies people "
            "and name it in --id. If every row is a different person, add --id none.",
            "id",
            [ALL_DIFFERENT],
        )
