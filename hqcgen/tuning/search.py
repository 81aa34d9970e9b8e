"""The search for one kernel, on one target, at one level."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from hashlib import sha256
from random import Random

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.storages import BaseStorage
from optuna.trial import FrozenTrial, TrialState

from ..errors import HqcgenError
from ..runners.runner import CrashError
from ..targets import COMPACT
from ..toolchain.cache import scratch_cache, tool_versions
from ..toolchain.tools import ToolError, time_limit
from .history import FORMAT, INTERRUPTED, WORKER, History, Subject, is_abandoned, score
from .judge import Candidate, Judge, RejectedError, Settings
from .proposals import Point, propose

_ROUNDS, _REMATCH_ROUNDS = 3, 8
_NOISE = 0.01  # a smaller lead in time is not believed


@dataclass(frozen=True)
class Rules:
    objective: str = "speed"
    size_cap: int | None = None  # bytes; counts get a default, since they reward endless unrolling
    seconds_per_step: int = 60  # for one compiler or one run


class Search:
    def __init__(
        self,
        judge: Judge,
        start: Settings,
        rules: Rules,
        storage: BaseStorage,
        require_room: Callable[[Settings], None],
    ) -> None:
        """`require_room` rejects settings with which the library would need too much stack."""
        self._judge, self._rules, self._require_room = judge, rules, require_room
        self.kernel, self._storage = judge.kernel, storage
        self._subject = self._describe()
        self._start = self._subject.untuned | dict(start)
        self._sampler_repeats = False
        digest = sha256(repr((self._subject, sorted(self._start.items()))).encode()).hexdigest()[:12]
        self._study = optuna.create_study(
            storage=storage,
            study_name=f"{self.kernel.name}/{self.kernel.target.name}/{self._subject.level}/{digest}",
            sampler=optuna.samplers.TPESampler(),
            load_if_exists=True,
        )
        self._study.set_user_attr("format", FORMAT)
        self._study.set_user_attr("subject", asdict(self._subject))
        for trial in filter(is_abandoned, History(self._study).running):
            with suppress(optuna.exceptions.UpdateFinishedTrialError):  # another worker cleared it first
                storage.set_trial_user_attr(trial._trial_id, "rejected", INTERRUPTED)
                self._study.tell(trial.number, state=TrialState.FAIL, skip_if_finished=True)
        self.history = History(self._study)

    def _describe(self) -> Subject:
        judge, kernel, cap = self._judge, self.kernel, self._rules.size_cap
        untuned = judge.compile({})
        generated = untuned.compiled.generated
        if not untuned.compiled.has_model:
            raise HqcgenError(f"{kernel.name}.py needs a `reference` function, to check candidates against")
        self._stack_cap = untuned.stack if kernel.profile is COMPACT else None
        if cap is None and kernel.profile is COMPACT:
            cap = untuned.size
        elif cap is None and not judge.is_noisy:
            cap = max(2 * untuned.size, untuned.size + 8192)
        return Subject(
            kernel.name,
            kernel.target.name,
            kernel.platform.name,
            kernel.scheme.revision.name,
            kernel.scheme.level,
            kernel.profile.name,
            self._rules.objective,
            judge.unit,
            judge.runner.machine(kernel.platform),
            tool_versions(),
            sha256(untuned.compiled.object.path.read_bytes()).hexdigest()[:16],
            {name: list(knob.choices) for name, knob in generated.knobs.items()},
            {name: knob.default for name, knob in generated.knobs.items()},
            cap,
        )

    def refresh(self) -> None:
        self.history = History(self._study)

    def refresh_if_behind(self) -> None:
        """Counting is far cheaper than reading."""
        if self.history.running or self._storage.get_n_trials(self._study._study_id) > len(
            self.history.trials
        ):
            self.refresh()

    def run_trial(self, hints: Sequence[Point] = ()) -> FrozenTrial:
        self.refresh()
        point = propose(self.history, self._start, list(hints), Random(), self._sampler_repeats)
        is_queued = any(trial.state == TrialState.WAITING for trial in self.history.trials)
        if point is not None and not is_queued:
            self._study.enqueue_trial(point, user_attrs={"worker": WORKER})
        space: dict[str, BaseDistribution] = {
            name: CategoricalDistribution(v) for name, v in self._subject.space.items()
        }
        trial = self._study.ask(space)
        value, rejection = None, INTERRUPTED
        try:
            trial.set_user_attr("worker", WORKER)
            self._sampler_repeats = any(trial.params == earlier.params for earlier in self.history.finished)
            if not self._sampler_repeats:
                value = self._evaluate(trial)
        except (RejectedError, ToolError, CrashError) as error:
            if trial.params == self._start:
                raise HqcgenError(
                    f"the starting schedule of {self.kernel.name} is unusable: {error}"
                ) from error
            rejection = str(error)
        finally:
            if value is None:
                trial.set_user_attr("rejected", rejection)
            finished = self._study.tell(
                trial, value, TrialState.FAIL if value is None else TrialState.COMPLETE
            )
        self.refresh()
        return self.history.trials[finished.number]

    def _evaluate(self, trial: optuna.Trial) -> float:
        judge, best = self._judge, self.history.best
        is_start = trial.params == self._start
        incumbent = judge.compile(best.params if best else self._start)
        with scratch_cache(), time_limit(self._rules.seconds_per_step):
            candidate = judge.compile(trial.params)
            if not is_start and candidate.size > (self._subject.size_cap or candidate.size):
                raise RejectedError(
                    f"too large: {candidate.size} bytes, and the cap is {self._subject.size_cap}"
                )
            if not is_start and candidate.stack > (self._stack_cap or candidate.stack):
                raise RejectedError(f"too deep: {candidate.stack} bytes, and the cap is {self._stack_cap}")
            judge.require_right_answers(candidate)
            cost = self._cost(candidate, incumbent, best, _ROUNDS)
            wins = is_start
            if best and self._value(candidate, cost) < score(best) * (1 - _NOISE * self._is_timed):
                judge.require_constant_time(candidate)
                if candidate.stack > incumbent.stack:
                    self._require_room(trial.params)
                if self._is_timed:
                    # Once from each side: a place in the program can be worth more than the difference.
                    cost = max(
                        self._cost(candidate, incumbent, best, _REMATCH_ROUNDS, order) for order in (1, -1)
                    )
                wins = self._value(candidate, cost) < score(best) * (1 - _NOISE * self._is_timed)
            elif is_start:
                judge.require_constant_time(candidate)
        knobs = candidate.compiled.generated.knobs
        trial.set_user_attr("inert", [name for name, knob in knobs.items() if knob.is_inert])
        for name, fact in {
            "cost": cost,
            "size": candidate.size,
            "stack": candidate.stack,
            "won": wins,
        }.items():
            trial.set_user_attr(name, fact)
        return self._value(candidate, cost)

    @property
    def _is_timed(self) -> bool:
        return self._judge.is_noisy and self._rules.objective == "speed"

    def _value(self, candidate: Candidate, cost: float) -> float:
        return {"speed": cost, "size": candidate.size, "stack": candidate.stack}[self._rules.objective]

    def _cost(
        self,
        candidate: Candidate,
        incumbent: Candidate,
        best: FrozenTrial | None,
        rounds: int,
        order: int = 1,
    ) -> float:
        """A host's speed drifts, so a time is taken as a ratio to the incumbent's in the same run."""
        if best is None or not self._judge.is_noisy:
            return self._judge.race([candidate], _REMATCH_ROUNDS)[0]
        challenger, holder = self._judge.race([candidate, incumbent][::order], rounds)[::order]
        return float(best.user_attrs["cost"]) * challenger / holder
