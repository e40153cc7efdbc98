import random
import string
import tracemalloc

from ratings.core.look_alikes import look_alikes


def alike(*names, new=None):
    return look_alikes({name: name.lower() for name in names}, new or names)


def test_one_slip_makes_a_pair_but_digits_short_names_and_schemes_do_not():
    assert alike("Keller", "Keler", "Marta", "Matra", "Jonas", "Jonah", "Al", "AL") == [
        ("AL", "Al"),
        ("Jonah", "Jonas"),
        ("Keler", "Keller"),
        ("Marta", "Matra"),
    ]
    assert alike("player1", "player2", "Bob", "Rob", *(f"Bot {letter}" for letter in "ABCDE")) == []
    assert alike("Keller", "Keler", "Newcomer", new=["Newcomer"]) == []
    assert alike() == []


def test_memory_does_not_grow_with_the_square_of_a_names_length():
    letters = random.Random(1)
    names = ["".join(letters.choices(string.ascii_lowercase, k=200)) for _ in range(100)]
    tracemalloc.start()
    try:
        assert len(alike(*names, names[0][1:])) == 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100 * sum(map(len, names))
