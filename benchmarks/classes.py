"""Latent class analysis beside StepMix: a sweep of k = 1 to 10 on 10,000 rows of 30 questions.

StepMix has its one start and our tolerance, which is looser than its own.
"""

import time
import warnings

import numpy as np
from stepmix.stepmix import StepMix

from segmentry.cluster.latent_classes import SETTLED, class_sweep
from segmentry.cluster.questions import Question

ROWS, QUESTIONS, CLASSES, KS = 10_000, 30, 5, range(1, 11)


def generated(levels: int) -> np.ndarray:
    random = np.random.default_rng(levels)
    shares = random.dirichlet(np.ones(levels), (CLASSES, QUESTIONS))[random.integers(CLASSES, size=ROWS)]
    return (random.random((ROWS, QUESTIONS, 1)) > shares.cumsum(axis=2)).sum(axis=2)


def compare(levels: int) -> None:
    answers, codes = generated(levels), np.eye(levels)
    questions = [
        Question(axes=list(range(q * levels, (q + 1) * levels)), codes=codes) for q in range(QUESTIONS)
    ]
    start = time.process_time()
    ours = [found.likelihood for found in class_sweep(codes[answers].reshape(ROWS, -1), questions, KS)]
    middle, measurement = time.process_time(), "binary" if levels == 2 else "categorical"
    models = (
        StepMix(k, measurement=measurement, abs_tol=SETTLED / ROWS, random_state=0, progress_bar=0) for k in KS
    )
    theirs = [model.fit(answers).score(answers) for model in models]
    print(f"{levels} answers: ours {middle - start:.1f} s, StepMix {time.process_time() - middle:.1f} s of CPU")
    print("  our log likelihood less theirs, by k:", (ROWS * np.subtract(ours, theirs)).round(1).tolist())


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # StepMix does not converge where k is too large
    for levels in (2, 4):
        compare(levels)
