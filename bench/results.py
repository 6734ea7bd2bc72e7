"""What a run found."""

import statistics
from dataclasses import dataclass, field

from bench.memory import Footprint


@dataclass
class Samples:
    """One engine's times for one workload, in milliseconds, round by round."""

    python: list[float] = field(default_factory=list)
    plain: list[float] = field(default_factory=list)
    verdict: str | None = None
    """Why there are no times: "hangs", "fails" and the like."""

    @property
    def differences(self) -> list[float]:
        return [python - plain for python, plain in zip(self.python, self.plain, strict=True)]

    @property
    def whole(self) -> float:
        return statistics.median(self.python)

    @property
    def added(self) -> float:
        return statistics.median(self.differences)

    @property
    def without_python(self) -> float:
        return statistics.median(self.plain)


@dataclass(frozen=True)
class Leftovers:
    sessions: int
    processes: int
    mebibytes: float


@dataclass(frozen=True)
class Growth:
    rows: int
    samples: Samples
    peak: Footprint


@dataclass(frozen=True)
class Crowd:
    queries_a_second: float
    slowest_twentieth: float


@dataclass(frozen=True)
class Check:
    """A figure of Hearth's alone, against its target."""

    title: str
    figure: str
    target: str
    met: bool


@dataclass
class Results:
    engines: list[str]
    samples: dict[str, dict[str, Samples]] = field(default_factory=dict)
    """By workload, then by engine."""
    launches: dict[str, list[float]] = field(default_factory=dict)
    crowds: dict[str, Crowd] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    leftovers: dict[str, Leftovers] = field(default_factory=dict)
    growth: list[Growth] = field(default_factory=list)
    failed: set[str] = field(default_factory=set)
    """The engines on which a step outside the rounds has failed."""

    def measured(self, workload: str, engine: str) -> Samples | None:
        samples = self.samples.get(workload, {}).get(engine)
        return samples if samples and not samples.verdict else None
