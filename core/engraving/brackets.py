"""The brackets that join the staves of a family of instruments."""

from collections.abc import Sequence
from itertools import groupby

from particella.core.model.families import KEYBOARDS, OTHERS, PERCUSSION, family_of
from particella.core.model.notation import Staff

UNBRACKETED = (KEYBOARDS, PERCUSSION, OTHERS)


def with_brackets(staves: Sequence[Staff]) -> tuple[Staff, ...]:
    """A bracket joins neighbouring instruments of one family."""
    bracketed: list[Staff] = []
    families = groupby(staves, lambda staff: family_of(staff.program, staff.is_drum))
    for number, (family, members) in enumerate(families):
        group = list(members)
        is_joined = family not in UNBRACKETED and group[0].part != group[-1].part
        bracketed += [staff._replace(bracket=number if is_joined else None) for staff in group]
    return tuple(bracketed)
