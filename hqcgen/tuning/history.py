"""One kernel's trials as Optuna stores them. docs/tuning.md gives the format."""

import os
import socket
import time
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from ..dsl import Value
from ..errors import HqcgenError

FORMAT = 1
DATABASE = "tuning.db"
INTERRUPTED = "interrupted"
WORKER = f"{socket.gethostname()}:{os.getpid()}"
_ABANDONED_AFTER = 3600  # seconds, for another machine's trial

optuna.logging.set_verbosity(optuna.logging.ERROR)


@dataclass(frozen=True)
class Subject:
    """What a study measures. Studies that differ in any of this are kept apart."""

    kernel: str
    target: str
    platform: str
    spec: str
    level: int
    profile: str
    objective: str
    unit: str
    machine: str
    tools: dict[str, str]
    code: str  # a digest of the untuned kernel
    space: dict[str, list[Value]]
    untuned: dict[str, Value]
    size_cap: int | None


def open_storage(folder: Path, url: str | None) -> BaseStorage:
    url = url or URL.create("sqlite", database=str(folder / DATABASE)).render_as_string()
    for pause in (1, 2, 0):  # workers that start together race to make the tables
        try:
            return optuna.storages.get_storage(url)
        except (SQLAlchemyError, ImportError, RuntimeError, ValueError) as error:
            cause = error.__cause__ or error
            time.sleep(pause)
    raise HqcgenError(f"cannot open the tuning storage: {str(cause).splitlines()[0]}")


class History:
    """A snapshot."""

    def __init__(self, study: optuna.Study) -> None:
        if study.user_attrs["format"] != FORMAT:
            raise HqcgenError(
                f"{study.study_name} has format {study.user_attrs['format']}, and this version reads {FORMAT}"
            )
        self.subject = Subject(**study.user_attrs["subject"])
        self.trials = study.get_trials(deepcopy=False)

    @cached_property
    def finished(self) -> list[FrozenTrial]:
        return [
            t for t in self.trials if t.state.is_finished() and t.user_attrs.get("rejected") != INTERRUPTED
        ]

    @cached_property
    def measured(self) -> list[FrozenTrial]:
        return [trial for trial in self.trials if trial.state == TrialState.COMPLETE]

    @property
    def running(self) -> list[FrozenTrial]:
        return [trial for trial in self.trials if trial.state == TrialState.RUNNING]

    @property
    def winners(self) -> list[FrozenTrial]:
        """In order. Each passed every check, and beat the one before it."""
        return sorted((t for t in self.measured if t.user_attrs.get("won")), key=score, reverse=True)

    @property
    def best(self) -> FrozenTrial | None:
        return self.winners[-1] if self.winners else None

    @property
    def untuned(self) -> FrozenTrial | None:
        return next((trial for trial in self.measured if trial.params == self.subject.untuned), None)

    @property
    def seconds(self) -> float:
        return sum(trial.duration.total_seconds() for trial in self.finished if trial.duration)

    def summary(self) -> dict[str, Any]:
        fields = asdict(self.subject)
        return {
            **{
                name: fields[name]
                for name in ("kernel", "target", "level", "profile", "spec", "objective", "machine")
            },
            "unit": self.subject.unit if self.subject.objective == "speed" else "bytes",
            "trials": len(self.finished),
            "rejected": len(self.finished) - len(self.measured),
            "running": sum(not is_abandoned(trial) for trial in self.running),
            "seconds": round(self.seconds, 1),
            "untuned": self.untuned and round(score(self.untuned), 1),
            "start": round(score(self.winners[0]), 1) if self.winners else None,
            "best": self.best and round(score(self.best), 1),
            "knobs": self.best and self.best.params,
        }


def all_histories(storage: BaseStorage) -> list[History]:
    studies = (
        optuna.load_study(study_name=name, storage=storage) for name in optuna.get_all_study_names(storage)
    )
    return [History(study) for study in studies if "subject" in study.user_attrs]


def score(trial: FrozenTrial) -> float:
    assert trial.value is not None
    return trial.value


def effective_settings(trial: FrozenTrial) -> dict[str, Value]:
    return {name: value for name, value in trial.params.items() if name not in trial.user_attrs["inert"]}


def is_abandoned(trial: FrozenTrial) -> bool:
    host, _, process = trial.user_attrs.get("worker", "").partition(":")
    if host == socket.gethostname():
        return not Path("/proc", process).exists()
    return (datetime.now() - (trial.datetime_start or datetime.now())).total_seconds() > _ABANDONED_AFTER
