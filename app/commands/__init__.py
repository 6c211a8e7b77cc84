"""The command line. Only the chosen command's module is imported.

Command NAME is two functions of its module: `NAME_options(parser)`, and `NAME_command(args)`, which
returns the exit status.
"""

COMMANDS = {
    "reduce": ("reduce", "reduce a file or a folder and export it as MIDI"),
    "notes": ("tables", "print every note with its fate, as CSV"),
    "windows": ("tables", "print the entropies of every window, as CSV"),
    "figure": ("figure", "draw a figure for print"),
    "ports": ("playback", "list the outputs"),
    "play": ("playback", "play a reduction"),
    "render": ("playback", "write a reduction as audio"),
    "symbols": ("similarity", "print a piece's sequence indices"),
    "compare": ("similarity", "print the distances between pieces, as CSV"),
    "classify": ("similarity", "give each variation its nearest theme"),
    "cluster": ("similarity", "sort pieces into groups"),
    "index": ("search", "build or update a melody index"),
    "search": ("search", "find a tune in an index"),
    "experiment": ("search", "test how well sung queries find their songs after each reduction"),
    "evaluate": ("evaluate", "score a recipe against labelled melodies"),
}
