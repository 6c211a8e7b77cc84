"""Telling apart things that have one name."""

from collections.abc import Iterable, Iterator
from itertools import count


def told_apart(names: Iterable[str], numbered: str = "{} ({})") -> list[str]:
    """The names, with a number added to each that comes again. An empty name stays empty.

    >>> told_apart(["Lied", "Tanz", "Lied"])
    ['Lied', 'Tanz', 'Lied (2)']
    """
    distinct = list(names)
    given = set(distinct)
    numbers: dict[str, Iterator[int]] = {}
    for place, name in enumerate(distinct):
        if name and name in numbers:
            candidates = (numbered.format(name, number) for number in numbers[name])
            distinct[place] = next(one for one in candidates if one not in given)
        else:
            numbers[name] = count(2)
    return distinct
