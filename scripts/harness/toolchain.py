"""Finding inputs, running renest, building programs."""

import argparse
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXACT = ["-ffp-contract=off"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]

Command = Sequence[str | Path]


class Failure(Exception):
    """One input fell short; the message says how."""


def run(command: Command, what: str, seconds: int = 120) -> bytes:
    """Returns the command's standard output, or raises Failure naming `what`."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise Failure(f"{what}: no answer in {seconds} s") from None
    except OSError as error:
        raise Failure(f"{what}: {error}") from None
    if done.returncode != 0:
        lines = done.stderr.decode(errors="replace").splitlines()
        detail = next((line for line in lines if "error" in line.lower()), "".join(lines[:1]))
        raise Failure(f"{what}: exit {done.returncode}: {detail[:200]}")
    return done.stdout


def standard(source: Path) -> str:
    return "-std=c++17" if source.suffix == ".cpp" else "-std=gnu11"


def compiler(family: str, source: Path) -> list[str]:
    """The command for `family` (gcc, clang or polly) in the language of `source`."""
    is_cpp = source.suffix == ".cpp"
    if family == "gcc":
        return ["g++" if is_cpp else "gcc", standard(source)]
    clang = ["clang++-22" if is_cpp else "clang-22", standard(source)]
    polly = ["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]
    return clang + polly if family == "polly" else clang


def rewrite(tool: Command, source: Path, folder: Path) -> Path:
    """Writes the rewrite of `source` into `folder`, under the same name."""
    folder.mkdir(exist_ok=True)
    output = folder / source.name
    run([*tool, source, "-o", output, "--", standard(source)], "renest")
    return output


def find_sources(names: Sequence[str], default: Path) -> list[Path]:
    """Expands folders, files and bare names (looked up in `default`), leaving out drivers."""
    found: list[Path] = []
    for name in names or [str(default)]:
        path = Path(name)
        if path.is_dir():
            matches = sorted(path.iterdir())
        else:
            matches = [path] if path.is_file() else sorted(default.glob(f"{path.name}.*"))
        sources = [
            match.resolve()
            for match in matches
            if match.suffix in (".c", ".cpp") and not match.stem.endswith("_main")
        ]
        if not sources:
            raise SystemExit(f"no C or C++ source matches {name}")
        found += sources
    return found


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="*", help="files, folders or names (default: all)")
    parser.add_argument(
        "--tool",
        type=shlex.split,
        default=[str(ROOT / "build/bin/renest")],
        help="the renest command, with any options",
    )
    return parser


def check_all(sources: list[Path], check: Callable[[Path, Path], bool], min_rewritten: int) -> int:
    """Calls `check(source, empty folder)` on all cores, and returns the exit status.

    `check` returns whether the source was rewritten, or raises Failure.
    """

    def verdict(source: Path) -> str:
        with tempfile.TemporaryDirectory() as folder:
            try:
                return "rewritten" if check(source, Path(folder)) else "runs as written"
            except Failure as failure:
                return f"FAILED {failure}"

    failed = rewritten = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for source, result in zip(sources, pool.map(verdict, sources)):
            print(f"{source.name:42} {result}", flush=True)
            failed += result.startswith("FAILED")
            rewritten += result == "rewritten"
    print(f"{len(sources)} programs: {failed} failed, {rewritten} rewritten (need {min_rewritten})")
    return int(failed > 0 or rewritten < min_rewritten)
