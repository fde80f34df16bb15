import weakref

import numpy as np

from crimetrics.learners.sharing import shared


@shared
def times(array, factor):
    return array * factor


def frozen(array):
    array.flags.writeable = False
    return array


def test_a_result_lasts_as_long_as_its_array():
    array = frozen(np.ones(3))
    result = weakref.ref(times(array, 2))
    assert times(array, 2) is result()
    assert times(array, 3)[0] == 3
    del array
    assert result() is None


def test_nothing_is_kept_for_an_array_that_may_change():
    base = np.ones(3)
    for array in (base, frozen(base[:])):
        before = times(array, 2)
        base += 1
        assert times(array, 2)[0] == before[0] + 2
