"""What the chart shows for real variations, and for pieces that are no variations of the theme."""

import time

import numpy as np

from particella.core import chart, read
from tests.support.corpora import CORPORA

SEEN = ("K455", "Opus34")  # looked at while the costs were set


def main():
    works = [
        work for work in sorted((CORPORA / "variations").iterdir()) if work.is_dir() and work.name not in SEEN
    ]
    own, unrelated, seconds = [], [], 0.0
    for work, other in zip(works, np.roll(works, 1), strict=True):
        variations = [read(path) for path in sorted(work.glob("var*.mid"))]
        started = time.process_time()
        own += [row.means for row in chart(variations, work / "theme.mid").variations]
        seconds += time.process_time() - started
        unrelated += [row.means for row in chart(variations, other / "theme.mid").variations]
    print(f"{len(own)} variations of {len(works)} works, {1000 * seconds / len(own):.0f} ms each")
    for name, means in (("own theme", own), ("another theme", unrelated)):
        median, high = np.percentile(means, (50, 95), axis=0).round(2)
        print(f"{name}: median melody, bass and harmony {median}; 95th percentile {high}")
    is_higher = np.sum(own, axis=1) > np.sum(unrelated, axis=1)
    print(f"keeps more of its own theme than of the other: {is_higher.mean():.3f}")


if __name__ == "__main__":
    main()
