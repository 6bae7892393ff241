"""The rewritten matrix product beside OpenBLAS on one thread."""

import os
from pathlib import Path

from .measure import COMPILERS, Bench
from .report import text_line
from .sample import SAMPLES
from .toolchain import compiler, rewrite, run

SIZES = (500, 1024, 2000)


def openblas_core() -> str:
    """OpenBLAS falls back to slow kernels on a processor that is newer than itself."""
    features = Path("/proc/cpuinfo").read_text().split()
    best = "SKYLAKEX" if "avx512f" in features else "HASWELL" if "avx2" in features else "NEHALEM"
    return os.environ.get("OPENBLAS_CORETYPE", best)


def compare_with_blas(bench: Bench, work: Path) -> None:
    rewritten = rewrite(bench.tool, SAMPLES / "matmul.c", work)
    sources = [rewritten, Path(__file__).with_name("blas_main.c")]
    core = openblas_core()
    settings = ["env", "OPENBLAS_NUM_THREADS=1", f"OPENBLAS_CORETYPE={core}"]
    print(f"GFLOP/s for square matrices of doubles; OpenBLAS runs its {core} kernels")
    print(text_line(["compiler", "size", "renest", "OpenBLAS", "share"]))
    for family in COMPILERS:
        program = work / family
        command = [*compiler(family, rewritten), *bench.flags, f"-I{SAMPLES}"]
        run([*command, *sources, "-lopenblas", "-o", program], "building with libopenblas-dev")
        for size in SIZES:
            output = run([*settings, program, str(size), str(bench.rounds)], f"size {size}", 600)
            ours, blas = (2 * size**3 / float(nanoseconds) for nanoseconds in output.split())
            figures = [str(size), f"{ours:.1f}", f"{blas:.1f}", f"{ours / blas:.0%}"]
            print(text_line([family, *figures]), flush=True)
