"""What to cite: the program, and the papers and data behind the methods in use."""

from collections import defaultdict
from collections.abc import Iterable

from particella.core.reduction.recipe import Recipe, as_recipe
from particella.core.support.version import VERSION

PROGRAM = f"Particella, version {VERSION} [computer program]."
REDUCTION = (
    "Skyline and entropy: S. T. Madsen, R. Typke and G. Widmer (2008). "
    "Automatic Reduction of MIDI Files Preserving Relevant Musical Content. "
    "Proceedings of the 6th International Workshop on Adaptive Multimedia Retrieval."
)
POP909 = (
    "Z. Wang, K. Chen, J. Jiang, Y. Zhang, M. Xu, S. Dai, X. Gu and G. Xia (2020). POP909: A Pop-song "
    "Dataset for Music Arrangement Generation. Proceedings of the 21st International Society for Music "
    "Information Retrieval Conference, 38–45."
)
HAUPTSTIMME = (
    "M. Gotham and colleagues. Hauptstimme. Scores CC0, annotations CC BY-SA. "
    "https://github.com/MarkGotham/Hauptstimme"
)
LIEDER = "M. Gotham and P. Jonas. The OpenScore Lieder Corpus. CC0. https://github.com/OpenScore/Lieder"
MOZART_MELODIES = (
    "F. Simonetta, C. Cancino-Chacón, S. Ntalampiras and G. Widmer (2019). A Convolutional Approach to "
    "Melody Line Identification in Symbolic Scores. Proceedings of the 20th International Society for Music "
    "Information Retrieval Conference."
)
RWC = (
    "M. Goto, H. Hashiguchi, T. Nishimura and R. Oka (2002). RWC Music Database: Popular, Classical and Jazz "
    "Music Databases. Proceedings of ISMIR 2002, 287–288."
)
WHEN_IN_ROME = (
    "M. Gotham, G. Micchi, N. Nápoles López and M. Sailor (2023). When in Rome: A Meta-corpus of Functional "
    "Harmony. Transactions of the International Society for Music Information Retrieval 6(1), 150–166. "
    "CC BY-SA 4.0."
)
TAVERN = (
    "J. Devaney, C. Arthur, N. Condit-Schultz and K. Nisula (2015). Theme and Variation Encodings with Roman "
    "Numerals (TAVERN). Proceedings of the 16th International Society for Music Information Retrieval "
    "Conference. CC BY-SA 4.0."
)
HAYDN_ANALYSES = (
    "N. Nápoles López and R. Caro. Analyses of Haydn's Op. 20. Apache 2.0. "
    "https://github.com/napulen/haydn_op20_harm"
)
S3 = "S3, the Symbolic Symphony Set. MIT. https://github.com/iis-mctl/mctl-symphony-dataset"
QUARTETS = "OpenScore String Quartets. CC0."
ASAP = (
    "Foscarin, McLeod, Rigaux, Jacquemard and Sakai (2020). Aligned Scores and Performances (ASAP). "
    "CC BY-NC-SA 4.0. https://github.com/fosfrancesco/asap-dataset"
)
MEI_SAMPLES = "The sample encodings of the Music Encoding Initiative. ECL-2.0."
CHORALES = "J. S. Bach's chorales, as encoded in the corpus of music21."
# For each model, the data that it learnt from, and any other that it was measured on.
DATA = {
    "melody": ((POP909, HAUPTSTIMME, LIEDER, TAVERN), (MOZART_MELODIES, RWC, CHORALES)),
    "harmony": ((WHEN_IN_ROME, TAVERN, HAYDN_ANALYSES, S3, LIEDER, QUARTETS, HAUPTSTIMME), ()),
    "beats": ((LIEDER, HAUPTSTIMME, TAVERN, QUARTETS, WHEN_IN_ROME), (ASAP,)),
    "spelling": ((LIEDER, HAUPTSTIMME, MEI_SAMPLES), (ASAP,)),
    "alignment": ((TAVERN,), (ASAP, CHORALES)),
}
ALIGNMENT = (
    "Local alignment: T. F. Smith and M. S. Waterman (1981). Identification of Common Molecular "
    "Subsequences. Journal of Molecular Biology 147(1), 195–197. doi:10.1016/0022-2836(81)90087-5",
)
SEQUENCE_INDICES = (
    "Sequence indices and their comparison: T. E. Ahonen, K. Lemström and S. Linkola (2011). "
    "Compression-based Similarity Measures in Symbolic, Polyphonic Music. "
    "Proceedings of the 12th International Society for Music Information Retrieval Conference.",
    "Tonal centroid: C. Harte, M. Sandler and M. Gasser (2006). Detecting Harmonic Change in Musical Audio. "
    "Proceedings of the 1st ACM Workshop on Audio and Music Computing Multimedia, 21–26. "
    "doi:10.1145/1178723.1178727",
)
COMPRESSION = (
    *SEQUENCE_INDICES,
    "Compression distance: R. Cilibrasi and P. M. B. Vitányi (2005). Clustering by Compression. "
    "IEEE Transactions on Information Theory 51(4), 1523–1545. doi:10.1109/TIT.2005.844059",
)
BY_METHOD = {"alignment": ALIGNMENT, "indices": SEQUENCE_INDICES, "ppm": COMPRESSION, "bzip2": COMPRESSION}
SEARCH = (
    "Earth Mover's Distance for melodies: R. Typke, P. Giannopoulos, R. C. Veltkamp, F. Wiering and "
    "R. van Oostrum (2003). Using Transportation Distances for Measuring Melodic Similarity. "
    "Proceedings of ISMIR 2003."
)
NOTATION = (
    "Engraving: L. Pugin, R. Zitellini and P. Roland (2014). Verovio: A Library for Engraving MEI "
    "Music Notation into SVG. Proceedings of the 15th International Society for Music Information "
    "Retrieval Conference, 107–112."
)


def citations(
    recipe: Recipe | str,
    similarity_methods: Iterable[str] = (),
    search: bool = False,
    notation: bool = False,
    harmony: bool = False,
    beats: bool = False,
) -> list[str]:
    """The references for what was used: the methods, and then the data.

    Each reference follows what it is for. The method "indices" stands for the sequence plots, `notation`
    for engraved pages, and `beats` for tracked ones.
    """
    recipe, methods, found = as_recipe(recipe), list(similarity_methods), [PROGRAM]
    if recipe.skyline or recipe.entropy_measures:
        found.append(REDUCTION)
    for method in methods:
        found += BY_METHOD[method]
    if search:
        found.append(SEARCH)
    if notation:
        found.append(NOTATION)
    is_used = {
        "melody": recipe.uses_melody,
        "harmony": recipe.uses_harmony or harmony,
        "beats": beats,
        "spelling": notation,
        "alignment": "alignment" in methods,
    }
    return [*dict.fromkeys(found), *_data_behind(model for model in DATA if is_used[model])]


def _data_behind(models: Iterable[str]) -> list[str]:
    """Each data set once, after the models that it served."""
    served = defaultdict(list)
    for model in models:
        for role, references in zip(("Training", "Test"), DATA[model], strict=True):
            for reference in references:
                served[role, reference].append(model)
    return [f"{role} data ({', '.join(names)}): {reference}" for (role, reference), names in served.items()]
