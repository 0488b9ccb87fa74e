"""What the benchmarks share: clocks, data, tables and the command line."""

import argparse
import time
import warnings
from functools import cache

import numpy as np
from aeon.datasets import load_classification
from threadpoolctl import threadpool_limits

GROUPS = {
    name: names.split()
    for name, names in {
        "paper": """ArrowHead Beef BeetleFly CBF Chinatown DistalPhalanxOutlineCorrect ECGFiveDays
            FaceFour Fish Fungi GunPoint Ham InsectEPGRegularTrain Trace""",
        "accuracy": """Adiac ArrowHead BME Beef BeetleFly BirdChicken CBF Car Chinatown Coffee
            DistalPhalanxOutlineAgeGroup DistalPhalanxOutlineCorrect DistalPhalanxTW ECG200
            ECGFiveDays FaceFour FacesUCR Fish GunPoint GunPointAgeSpan GunPointMaleVersusFemale
            GunPointOldVersusYoung Ham Herring InsectEPGRegularTrain InsectEPGSmallTrain
            ItalyPowerDemand Lightning2 Lightning7 Meat MedicalImages MiddlePhalanxOutlineAgeGroup
            MiddlePhalanxOutlineCorrect MiddlePhalanxTW MoteStrain OSULeaf OliveOil Plane PowerCons
            ProximalPhalanxOutlineAgeGroup ProximalPhalanxOutlineCorrect ProximalPhalanxTW
            ShapeletSim SmoothSubspace SonyAIBORobotSurface1 SonyAIBORobotSurface2 SwedishLeaf
            Symbols SyntheticControl ToeSegmentation1 ToeSegmentation2 Trace TwoLeadECG UMD Wine
            WordSynonyms""",
        "hard": """ACSF1 Computers CricketX EOGHorizontalSignal FaceAll FiftyWords Haptics
            LargeKitchenAppliances PigAirwayPressure Rock Worms""",
        "large": "ECG5000 PigArtPressure ShapesAll TwoPatterns Wafer",
        "multivariate": """ArticularyWordRecognition BasicMotions Epilepsy Handwriting Libras NATOPS
            PenDigits RacketSports""",
        "unequal": "AllGestureWiimoteX GesturePebbleZ1 JapaneseVowels ShakeGestureWiimoteZ",
    }.items()
}


@cache
def load(name, folder):
    """(X_train, y_train, X_test, y_test) of the default split."""
    return tuple(
        part
        for split in ("train", "test")
        for part in load_classification(name, split, extract_path=folder)
    )


def walks(seed, count, length, channels=1):
    """Z-normalised random walks; a (shortest, longest) `length` gives a ragged list."""
    random = np.random.default_rng(seed)
    if not isinstance(length, int):
        sizes = random.integers(*length, count).tolist()
        return [walks(random, 1, size, channels)[0] for size in sizes]
    X = random.normal(size=(count, channels, length)).cumsum(axis=2)
    return (X - X.mean(2, keepdims=True)) / X.std(2, keepdims=True)


def once(call, clock=time.process_time):
    """The seconds that one call takes, and its result."""
    start = clock()
    result = call()
    return clock() - start, result


def fastest(call, budget=1.0, clock=time.process_time):
    """The best warm time of a call, repeated for about `budget` seconds, and its result."""
    call()
    first, result = once(call, clock)
    batch = max(1, int(0.002 / max(first, 1e-6)))  # so that a short call outlasts the clock's tick

    def repeated():
        for _ in range(batch):
            call()

    rounds = min(int(budget / max(first * batch, 1e-6)), 50)
    return min([first, *(once(repeated, clock)[0] / batch for _ in range(rounds))]), result


def seconds(value):
    for unit, size in ("s", 1), ("ms", 1e-3), ("µs", 1e-6):
        if value >= size or unit == "µs":
            return (
                f"{value / size:.0f} {unit}"
                if value / size >= 100
                else f"{value / size:.3g} {unit}"
            )


def times(ratio):
    return f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.1f}×" if ratio >= 1 else f"{ratio:.2f}×"


def header(*titles):
    """Start a Markdown table, to be pasted into the docs."""
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main(description, *sections):
    """Run the sections named on the command line, or all; each is called with the data folder."""
    by_name = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(by_name))
    parser.add_argument("--data", help="a folder with NAME/NAME_TRAIN.ts and NAME/NAME_TEST.ts")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="aeon|numba|sklearn")
    with threadpool_limits(1):
        for name in arguments.sections or by_name:
            by_name[name](arguments.data)
