"""What each option gains over renest's own default output."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from .measure import COMPILERS, Bench
from .report import text_line
from .sample import SAMPLES, Sample
from .toolchain import find_sources, rewrite

START_THREADS = Path(__file__).with_name("start_threads.h")
OPTION_SAMPLES = SAMPLES / "options"


@dataclass
class Trial:
    sample: str
    baseline: Sequence[str]
    options: Sequence[str]


WINOGRAD = ["--reassociate", "--recipe", "winograd(4)"]
TRIALS = (
    Trial("long_dot", [], ["--reassociate"]),
    Trial("conv3x3", [], WINOGRAD),
    Trial("conv3x3", [], [*WINOGRAD, "--scratch", "4M"]),
    # Fusion is the default, so here the baseline is the source as written.
    Trial("elementwise_chain", ["--revert"], []),
)


def gains(
    bench: Bench, source: Path, baseline: Sequence[str], options: Sequence[str]
) -> list[float]:
    """One for each compiler. Threads must also leave the checksum as it is."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        before = rewrite([*bench.tool, *baseline], source, work / "before")
        after = rewrite([*bench.tool, *options], source, work / "after")
        if before.read_bytes() == after.read_bytes():
            return [1.0 for _ in COMPILERS]
        sample = Sample(source, work)
        flags = bench.flags
        if "--parallel" in options:
            flags = [*flags, "-fopenmp", "-include", str(START_THREADS)]
            sample.require_same_results([(after, "gcc", flags)], ("odd", "large"))
        programs = [sample.build(before, family, bench.flags) for family in COMPILERS]
        programs += [sample.build(after, family, flags) for family in COMPILERS]
        times = bench.shortest_times(programs)
        return [old / new for old, new in zip(times, times[len(COMPILERS):])]


def print_gains(name: str, figures: Sequence[float], note: str = "") -> None:
    print(text_line([name, *(f"{figure:.2f}" for figure in figures)]), note, flush=True)


def compare_options(bench: Bench) -> None:
    print(text_line(["sample", "x gcc", "x clang"]))
    for trial in TRIALS:
        source = find_sources([trial.sample], OPTION_SAMPLES)[0]
        figures = gains(bench, source, trial.baseline, trial.options)
        print_gains(trial.sample, figures, " ".join(trial.options))


def compare_threads(bench: Bench, sources: Sequence[Path]) -> None:
    print(text_line(["sample", "x gcc", "x clang"]))
    rows = []
    for source in sources:
        rows.append(gains(bench, source, [], ["--parallel"]))
        print_gains(source.stem, rows[-1])
    print_gains("geometric mean", [geometric_mean(column) for column in zip(*rows)])
