import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crimetrics.data.disclosure import Disclosure
from crimetrics.stats.pooling import pooled_cutoffs


def test_earlier_candidates_win():
    assert pooled_cutoffs(
        np.arange(20.0), np.arange(20), [12, 10, 16, 5, 2], Disclosure(np.arange(20) % 2 == 0)
    ).tolist() == [5, 12]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 30), st.booleans()), min_size=1, max_size=80))
def test_every_bin_holds_five_people_or_ten_with_one_outcome(rows):
    score, people, event = np.array(rows).T
    cutoffs = pooled_cutoffs(score * 1.0, np.argsort(score), np.arange(11.0), Disclosure(event > 0, people))
    bins = np.digitize(score, cutoffs)
    for at in range(len(cutoffs) + 1) if len(cutoffs) else ():
        assert len(set(people[bins == at])) >= (10 if np.ptp(event[bins == at]) == 0 else 5)
