"""Which rows of an instrument's values can be scored, and the columns that its rule is given for them."""

from collections.abc import Iterator, Sequence

import numpy as np

from crimetrics.arrays import Floats, Ints, row_blocks
from crimetrics.data.encoding import LARGEST_NUMBER, Encoder, Input, Values
from crimetrics.scoring.blocks import ROWS_IN_CACHE
from crimetrics.scoring.checklist import Checklist

MOST_CELLS_AT_ONCE = 2**22


def encoded_blocks(
    form: Checklist | Encoder, inputs: Sequence[Input], most_gaps: int, values: Values
) -> Iterator[tuple[slice, Floats, Ints]]:
    """Each block of rows, with its columns and the places in it that cannot be scored, whose columns are 0.

    The next block overwrites the columns.
    """
    terms = form.terms if isinstance(form, Encoder) else ()
    # Such a term may have no value, as for log(0).
    computes = any(len(term) > 1 or term[0].expression for term in terms)
    width = len(inputs) + (len(form.centre) if isinstance(form, Encoder) else 0)
    step = min(MOST_CELLS_AT_ONCE // width, ROWS_IN_CACHE)
    space = np.empty((len(inputs), min(step, len(values[0]))))
    floats = [at for at, line in enumerate(values) if line.dtype.kind == "f"]
    for rows in row_blocks(values[0], step):
        block = space[:, : len(values[0][rows])]
        for at, line in enumerate(values):
            block[at] = line[rows]
        with np.errstate(all="ignore"):
            # One pass clears a line that has no gap and no wild number. Integers have neither.
            doubtful = [at for at in floats if not block[at] @ block[at] < LARGEST_NUMBER]
            unusable = _unusable(block, doubtful, inputs, most_gaps)
            block[:, unusable] = 0
            if isinstance(form, Encoder):
                columns = form.transform(block)
            else:
                form.reverse(columns := block.T)
                if doubtful:
                    form.prorate(columns)
        if computes:
            unusable = np.union1d(unusable, np.flatnonzero(~np.isfinite(columns).all(axis=1)))
        columns[unusable] = 0
        yield rows, columns, unusable


def _unusable(block: Floats, doubtful: Sequence[int], inputs: Sequence[Input], most_gaps: int) -> Ints:
    """The rows that have a value that is not allowed, or too many gaps."""
    if not doubtful:
        return np.empty(0, dtype=int)
    refused, gaps = np.zeros(block.shape[1], bool), np.zeros(block.shape[1], np.min_scalar_type(len(inputs)))
    for at in doubtful:
        line = block[at]
        refused |= (line >= LARGEST_NUMBER) | (line <= -LARGEST_NUMBER)
        if inputs[at].may_be_missing:
            gaps += np.isnan(line).view(np.uint8)
        else:
            refused |= np.isnan(line)
    return np.flatnonzero(refused | (gaps > most_gaps))
