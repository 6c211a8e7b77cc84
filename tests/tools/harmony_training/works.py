"""The experts' analyses, and their split by work into three groups."""

import csv
from collections import defaultdict

# The starts of file names. A cycle, a quartet, a symphony or a set of variations is never divided.
CHOOSE = (
    "song-Hensel-F-6-Lieder-Op-1-", "song-Coleridge", "song-Reichardt-L-Sechs", "song-Jaell", "song-Chausson",
    "song-Schubert-F-4-Lieder", "song-Schubert-F-Das", "song-White", "song-Franz", "quartet-Haydn-Op20-No3",
    "variations-K353", "variations-WoO-64", "variations-WoO-69", "variations-Op76", "prelude-WTC1-03",
    "prelude-WTC1-10", "prelude-WTC1-18", "prelude-WTC1-22", "ensemble-Purcell-Chacony",
)  # fmt: skip
REPORT = (
    "song-Schumann-R-Dichterliebe", "song-Mayer", "song-Kinkel", "song-Lang", "song-Burleigh", "song-Brahms",
    "quartet-Haydn-Op20-No6", "variations-K398", "variations-WoO-70", "variations-WoO-78", "variations-Op34",
    "prelude-WTC1-01", "prelude-WTC1-11", "prelude-WTC1-16", "prelude-WTC1-21", "ensemble-Purcell-Sonata",
    "symphony-Beethoven",
)  # fmt: skip
GROUPS = ("train", "choose", "report")
# Pieces without an analysis are left out if they could belong to one of those works, or have no key.
NOT_TAUGHT = (
    "Hensel", "Coleridge", "Reichardt", "Jaell", "Chausson", "Schubert", "White", "Franz", "Schumann",
    "Mayer", "Kinkel", "Lang", "Burleigh", "Brahms_lc", "Beethoven_Op.125", "Webern",
)  # fmt: skip


def group_of(name):
    return "choose" if name.startswith(CHOOSE) else "report" if name.startswith(REPORT) else "train"


def labels_in(folder, groups):
    """The rows of labels.csv, by file."""
    rows = defaultdict(list)
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if group_of(row["file"]) in groups:
                rows[row["file"]].append(row)
    return dict(rows)


def unanalysed_pieces(corpora):
    paths = (path for kind in ("songs", "orchestra") for path in (corpora / "melody" / kind).glob("*.mid"))
    return sorted(path for path in paths if not path.name.startswith(NOT_TAUGHT))


def key_state(name):
    """`Eb major` as the network numbers it."""
    tonic, mode = name.split()
    pitch_class = "C D EF G A B".index(tonic[0].upper()) + tonic[1:].count("#") - tonic[1:].count("b")
    return pitch_class % 12 * 2 + (mode == "minor")
