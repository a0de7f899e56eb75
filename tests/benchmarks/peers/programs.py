"""Child programs under the clock."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

BIN = Path(__file__).parents[3] / "build/release/bin"


@dataclass(frozen=True)
class Case:
    image: str
    question: str
    reference: str


@dataclass(frozen=True)
class Timing:
    """Of some cases: how long they took together, and the program's peak of resident bytes."""

    seconds: float
    cases: int
    peak: int
    tokens: int = 0


def rest() -> None:
    """Idle OpenMP threads spin for a while, on the cores that the next program needs."""
    time.sleep(0.3)


class Child:
    def __init__(self, *command: object, **options: Any) -> None:
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
        self.started = time.perf_counter()
        self.process = subprocess.Popen(list(map(str, command)), text=True, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def line(self) -> str:
        assert self.process.stdout
        line = str(self.process.stdout.readline())
        if not line:
            raise RuntimeError(f"{self.process.args!r} ended early")
        return line

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    def peak(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])

    def finish(self, text: str = "") -> tuple[str, int]:
        """Gives it the text, and returns its output and its peak once it has ended well."""
        assert self.process.stdin and self.process.stdout
        with self.process.stdin as pipe:
            pipe.write(text)
        output = self.process.stdout.read()
        _, self.process.returncode, usage = os.wait4(self.process.pid, 0)
        if self.process.returncode != 0:
            raise RuntimeError(f"{self.process.args!r} failed")
        return output, 1024 * usage.ru_maxrss


class Asker(Child):
    """One that says a line when it is ready, and then times each question itself."""

    def __init__(self, *command: object) -> None:
        super().__init__(*command)
        self.greeting = self.line()

    def ask(self, cases: list[Case]) -> Timing:
        rest()
        seconds, tokens = 0.0, 0
        for case in cases:
            print(case.image, case.question, sep="\n", file=self.process.stdin, flush=True)
            taken, length = self.line().split()
            seconds += float(taken)
            tokens += int(length)
        return Timing(seconds, len(cases), self.peak(), tokens)
