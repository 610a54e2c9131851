"""What rules are judged on: the models of any task, behind one interface."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.labels import canonical, find
from rocwise.core.results import Estimate
from rocwise.core.sample import Sample
from rocwise.core.types import Array
from rocwise.decisions.charges import Charges
from rocwise.evaluation.comparison import judge_pairs
from rocwise.evaluation.models import Model, lacking
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.inference.spread import Rows
from rocwise.inference.verdicts import judge
from rocwise.metrics.kinds import AnyMetric, CutMetric, Metric
from rocwise.metrics.of_costs import at_prevalence
from rocwise.metrics.registry import find_metric
from rocwise.tasks import predictions
from rocwise.tasks.estimates import estimates, paired
from rocwise.tasks.predictions import Predictions, TaskMetric
from rocwise.tasks.registry import task_metric


class Subject(Protocol):
    @property
    def models(self) -> Mapping[str, Any]: ...

    def metric(self, text: str) -> Metric: ...

    def estimate(self, model: str, text: str, settings: Settings) -> Estimate: ...

    def difference(self, pair: tuple[str, str], text: str, settings: Settings) -> Estimate: ...

    def within(self, rows: Array) -> "Subject": ...


class BinarySubject(NamedTuple):
    sample: Sample
    models: Mapping[str, Model]
    prevalence: float | None

    def metric(self, text: str) -> AnyMetric:
        return self._read(text)[0]

    def estimate(self, model: str, text: str, settings: Settings) -> Estimate:
        return estimate(self._evidence(model, text).alone(), self.metric(text), settings)

    def difference(self, pair: tuple[str, str], text: str, settings: Settings) -> Estimate:
        both = {name: self._evidence(name, text) for name in pair}
        rows = both[pair[0]].rows
        assert rows is not None
        return (
            judge_pairs(both, [pair], rows, self.metric(text), settings, None).pairs[0].difference
        )

    def within(self, rows: Array) -> "BinarySubject":
        part = self.sample.take(rows)
        own = Rows.of(part) if len(self.models) > 1 else Rows.if_clustered(part)
        models = {name: model.within(part, name, own) for name, model in self.models.items()}
        return BinarySubject(part, models, self.prevalence)

    def _read(self, text: str) -> tuple[AnyMetric, bool]:
        """The metric, and whether it is of the negative class, as in recall[ok]."""
        name, bracket, label = text.removesuffix("]").partition("[")
        metric, sides = find_metric(name), [self.sample.negative, self.sample.positive]
        side = find(canonical(label), sides) if bracket else 1
        if side is None:
            raise InputError(f"There is no class {quoted(label)}, only {listing(sides)}.")
        if not isinstance(metric, CutMetric) or metric.own_cut is not None:
            if not side:
                raise InputError(f"{metric.name} is for the positive class, {quoted(sides[1])}.")
            if not isinstance(metric, CutMetric):
                return metric, False
        share = self.prevalence if side or self.prevalence is None else 1 - self.prevalence
        return at_prevalence(metric, share), not side

    def _evidence(self, model: str, text: str) -> Evidence:
        metric, is_swapped = self._read(text)
        if (found := self.models[model].evidence(metric)) is None:
            raise InputError(f"{quoted(model)}: {lacking(metric)}")
        return found.swapped() if is_swapped else found


class TaskSubject(NamedTuple):
    models: Mapping[str, Predictions]

    def metric(self, text: str) -> TaskMetric:
        some = next(iter(self.models.values()))
        return some.metric if isinstance(some, Charges) else task_metric(text, some)

    def estimate(self, model: str, text: str, settings: Settings) -> Estimate:
        (found,) = estimates(self._having(model, text), [self.metric(text)], settings).values()
        return found

    def difference(self, pair: tuple[str, str], text: str, settings: Settings) -> Estimate:
        metric, both = self.metric(text), {name: self._having(name, text) for name in pair}
        contrasts, _ = paired(both, [pair], metric, settings)
        return judge(contrasts, metric, settings.level, None)[0].difference

    def within(self, rows: Array) -> "TaskSubject":
        design = next(iter(self.models.values())).design.take(rows)
        return TaskSubject({name: model.take(rows, design) for name, model in self.models.items()})

    def _having(self, model: str, text: str) -> Predictions:
        if model not in self.models:
            raise InputError(f"{quoted(model)} has no cut to price. Add --threshold.")
        if not self.models[model].has((metric := self.metric(text)).needs):
            raise InputError(f"{quoted(model)}: {predictions.lacking(metric)}")
        return self.models[model]
