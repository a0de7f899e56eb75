"""Ratios of programs that took turns."""

from collections import defaultdict
from dataclasses import dataclass, field

from programs import Timing

OURS = "workbench"


def per_case(turns: list[Timing]) -> float:
    return sum(turn.seconds for turn in turns) / sum(turn.cases for turn in turns)


@dataclass
class Row:
    """Each program's list has a timing for each turn."""

    work: str
    timings: dict[str, list[Timing]] = field(default_factory=lambda: defaultdict(list))
    least_seconds: float = 0

    def show(self) -> None:
        ours = self.timings[OURS]
        print(f"\n{self.work}: {sum(turn.cases for turn in ours)} cases in {len(ours)} turns")
        for name, turns in self.timings.items():
            tokens = sum(turn.tokens for turn in turns) / sum(turn.cases for turn in turns)
            line = f"  {name:<20}{per_case(turns):9.4f} s a case"
            line += f"{max(turn.peak for turn in turns) / 1e9:7.2f} GB"
            line += f"{tokens:6.1f} tokens" if tokens else " " * 13
            if name != OURS:
                ratios = [per_case([a]) / per_case([b]) for a, b in zip(turns, ours, strict=True)]
                line += f"  {per_case(turns) / per_case(ours):5.2f} times as long"
                line += f" ({min(ratios):.2f} to {max(ratios):.2f})"
            elif self.least_seconds:
                share = self.least_seconds / sum(turn.seconds for turn in ours)
                line += f"  {share:.0%} of the machine's limit"
            print(line, flush=True)
