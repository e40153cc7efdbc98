"""Whole columns come back exactly as they were stored."""

from math import inf, nan
from random import Random

import numpy as np

from elefrac_admin.db.columns import read_columns
from ratings.models import Participant


def stored(field, values):
    Participant.objects.bulk_create(Participant(match_id=1, **{field: value}) for value in values)
    keys, column = read_columns(Participant.objects.all(), "id", field)
    return column[keys.argsort()]


def test_every_bit_of_a_float_survives(db):
    random = Random(1)
    values = [random.uniform(-1, 1) * 10.0 ** random.randint(-20, 20) for _ in range(2000)]
    values += [0.1 + 0.2, 1e12, 2.0**63, 0.0, -3.0]
    np.testing.assert_array_equal(stored("damage", [*values, None]), [*values, nan])


def test_a_null_count_is_not_a_zero(db):
    np.testing.assert_array_equal(stored("exiles", [None, 0, 7]), [nan, 0, 7])


def test_whole_floats_survive_however_large(db):
    values = [-(2.0**63), 2.0**62, -1.0, 0.0, 1e12]
    np.testing.assert_array_equal(stored("damage", [None, *values, None]), [nan, *values, nan])


def test_an_infinity_among_whole_numbers_survives(db):
    assert stored("damage", [1.0, inf, -inf]).tolist() == [1, inf, -inf]


def test_one_flag_is_still_a_column(db):
    assert stored("left", [True]).tolist() == [1]


def test_text_stays_text(db):
    classes = ["", 'a,"b"', "[1]", "nan", "\\", "Ёж 🦔", "100%s"]
    assert stored("player_class", classes).tolist() == classes


def test_no_rows_give_empty_columns(db):
    for rows in (Participant.objects.all(), Participant.objects.filter(pk__among=[])):
        assert [len(column) for column in read_columns(rows, "damage", "player_class")] == [0, 0]
