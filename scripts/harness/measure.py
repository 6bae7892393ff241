"""Timing one sample before and after renest, beside its peers."""

import time
from dataclasses import dataclass
from pathlib import Path

from .sample import Sample, seconds_and_checksum
from .toolchain import Command, rewrite

PEERS = ("gcc", "clang", "polly")
COMPILERS = ("gcc", "clang")


@dataclass
class Row:
    name: str
    peers: dict[str, float]
    ours: dict[str, float]
    tool_seconds: float
    tool_megabytes: float
    added_lines: int

    def gain(self, family: str) -> float:
        return self.peers[family] / self.ours[family]

    def over_best(self) -> float:
        return min(self.peers.values()) / min(self.ours.values())


@dataclass
class Bench:
    tool: Command
    flags: list[str]
    size: str
    rounds: int

    def measure(self, source: Path, work: Path) -> Row:
        peak = work / "peak"
        started = time.monotonic()
        rewritten = rewrite(["time", "-f", "%M", "-o", peak, *self.tool], source, work / "rewrite")
        tool_seconds = time.monotonic() - started
        before, after = source.read_bytes(), rewritten.read_bytes()

        sample = Sample(source, work)
        programs = [sample.build(source, family, self.flags) for family in PEERS]
        if after != before:
            builds = [(rewritten, family, self.flags) for family in COMPILERS]
            sample.require_same_results(builds, ("small", "odd", "large"))
            programs += [sample.build(*build) for build in builds]
        times = self.shortest_times(programs)
        return Row(
            name=source.stem,
            peers=dict(zip(PEERS, times)),
            ours=dict(zip(COMPILERS, times[len(PEERS):] or times)),
            tool_seconds=tool_seconds,
            tool_megabytes=int(peak.read_text()) / 1024,
            added_lines=after.count(b"\n") - before.count(b"\n"),
        )

    def shortest_times(self, programs: list[Path]) -> list[float]:
        """The programs take turns, so that a slow moment of the machine favours none."""
        runs = [
            [seconds_and_checksum(program, self.size)[0] for program in programs]
            for _ in range(self.rounds)
        ]
        return [min(column) for column in zip(*runs)]
