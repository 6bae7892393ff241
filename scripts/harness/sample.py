"""Building and running a sample: `NAME.c` holds the loops and `NAME_main.c` drives them."""

from collections.abc import Sequence
from pathlib import Path

from .toolchain import EXACT, ROOT, WARNINGS, Failure, compiler, run

SAMPLES = ROOT / "samples"


def seconds_and_checksum(program: Path, size: str) -> tuple[float, bytes]:
    _, seconds, _, checksum = run([program, size], f"running {size}").split()
    return max(float(seconds), 1e-6), checksum


class Sample:
    """Links versions of one sample with its driver, which is compiled once."""

    def __init__(self, original: Path, work: Path) -> None:
        self.original = original
        self.work = work
        self.includes = [f"-I{original.parent}", f"-I{SAMPLES}"]
        self.driver = work / "driver.o"
        self.built = 0
        main = original.with_stem(f"{original.stem}_main")
        command = [*compiler("gcc", main), "-O1", *self.includes]
        run([*command, "-c", main, "-o", self.driver], "driver")

    def build(self, source: Path, family: str, flags: Sequence[str]) -> Path:
        self.built += 1
        program = self.work / f"program{self.built}"
        command = [*compiler(family, source), *flags, *self.includes]
        run([*command, source, self.driver, "-lm", "-o", program], f"{family} build")
        return program

    def require_same_results(
        self, builds: Sequence[tuple[Path, str, Sequence[str]]], sizes: Sequence[str]
    ) -> None:
        """Each build is a rewritten source, a compiler family and its flags."""
        reference = self.build(self.original, "clang", ["-O2", *EXACT])
        expected = {size: seconds_and_checksum(reference, size)[1] for size in sizes}
        for source, family, flags in builds:
            program = self.build(source, family, [*flags, *EXACT, *WARNINGS])
            for size in sizes:
                if seconds_and_checksum(program, size)[1] != expected[size]:
                    raise Failure(f"checksum differs: {source.parent.name}, {family}, {size}")
