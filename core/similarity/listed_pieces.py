"""The pieces of a list that the user has made in Compare."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from particella.core.reduction.method import Method
from particella.core.reduction.recipe import Recipe
from particella.core.reduction.reduce import Reduction
from particella.core.similarity.piece_ref import PieceRef
from particella.core.similarity.pieces import Piece, folder_of, part_name, piece_name, short_names
from particella.core.support.namesakes import told_apart


def listed_pieces(refs: Sequence[PieceRef], recipe: Recipe, own: Reduction | None) -> list[Piece]:
    """The file of `own` is taken as it is there. Any other is reduced by `recipe`, if the list says so."""
    files = short_names([ref.path for ref in refs])
    names = told_apart(piece_name(file, ref.bars, ref.reduced) for file, ref in zip(files, refs, strict=True))
    sections = Counter(file for file, ref in zip(files, refs, strict=True) if ref.bars)
    pieces = []
    for name, file, ref in zip(names, files, refs, strict=True):
        piece = Piece(
            name,
            ref.path,
            ref.bars,
            is_theme=ref.is_theme,
            work=file if sections[file] > 1 else folder_of(file),
            file=file,
            part=part_name(ref.bars, ref.reduced, ref.name),
            title="" if ref.bars else ref.name,
        )
        if own and ref.path == own.score.path:
            pieces.append(replace(piece, source=own.reduced if ref.reduced else own.score))
        else:
            method = Method(recipe) if ref.reduced else None
            pieces.append(replace(piece, reading=ref.reading, grid=ref.grid, reduce_by=method))
    return pieces
