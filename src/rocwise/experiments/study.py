"""All the learners on one data set."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rocwise.core.errors import counted
from rocwise.core.lazy import lazy
from rocwise.core.results import Estimate, Note
from rocwise.evaluation.custom import OWN_METRICS
from rocwise.experiments import duels, values
from rocwise.experiments.datasets import Dataset
from rocwise.experiments.fits import Job
from rocwise.experiments.gauges import AUCS, Gauge, gauge
from rocwise.experiments.held_out import HeldOut
from rocwise.experiments.keys import digest, job_key
from rocwise.experiments.options import Options
from rocwise.experiments.plans import Plan, Trials, stacked
from rocwise.experiments.protocols import Division
from rocwise.experiments.results import DatasetResult, Duel, LearningPoint, Run, Score
from rocwise.experiments.running import Series
from rocwise.experiments.splits import Split, pair_splits, thinned
from rocwise.experiments.values import Sizes, Values
from rocwise.inference.joint import JointTest
from rocwise.multiclass.codes import make_code
from rocwise.tasks.estimates import estimates
from rocwise.tasks.predictions import lacking
from rocwise.tasks.registry import DISCRETE, REFIT, base_name


@dataclass(eq=False)
class Study:
    data: Dataset
    jobs: Mapping[str, Job]
    options: Options

    @lazy
    def asked(self) -> list[Gauge]:
        classes, positive = self.data.classes, self.data.positive
        usual = ("accuracy", "auc") if classes else ("rmse", "mae")
        found = [gauge(text, classes, positive) for text in self.options.metrics or usual]
        return list({one.metric.name: one for one in found}.values())

    @lazy
    def gauges(self) -> list[Gauge]:
        """Those asked for, and then each AUC's discrete twin."""
        classes, positive, asked = self.data.classes, self.data.positive, self.asked
        twins = [one.metric.name + DISCRETE for one in asked if one.metric.name in AUCS]
        twins += ["error_rate"] * (self.options.claimed_error is not None)
        every = [*asked, *(gauge(text, classes, positive) for text in twins)]
        return list({one.metric.name: one for one in every}.values())

    @lazy
    def key(self) -> str | None:
        """What the findings may be kept under. A user's splitter or metric may change unseen."""
        data, keys = self.data, [job_key(job) for job in self.jobs.values()]
        is_own = any(base_name(one.metric.name) in OWN_METRICS for one in self.gauges)
        if is_own or None in keys or self.options.protocol.splitter is not None:
            return None
        about = data.name, data.classes, data.positive, data.training_rows, data.notes
        return digest(keys, list(self.jobs), self.options, about, data.times)

    @lazy
    def division(self) -> Division:
        return self.options.protocol.divide(self.data)

    @lazy
    def sizes(self) -> Sizes:
        return Sizes.of(self.division.splits, self.data.design.length)

    @lazy
    def plans(self) -> dict[str, Plan]:
        data, (kind, splits, _), seed = self.data, self.division, self.options.settings.random_state
        code, pairs, everything = None, None, np.arange(data.design.length)
        if data.classes[2:] and any(one.metric.name.startswith(REFIT) for one in self.gauges):
            made = make_code("exhaustive", data.classes, self.options.max_splits, seed)
            code = made.signs
            if made.is_sampled:
                some = f"{len(code):,} of the {made.size:,} splits of the classes"
                self._note("sampled-splits", f"On {data.name}, {REFIT} is the mean over {some}.")
        if kind == "loo" and any(map(values.takes_pairs, self.gauges)):
            pairs, total = pair_splits(data, seed)
            some = f"{len(pairs):,} of the {total:,}" if len(pairs) < total else f"all {total:,}"
            self._note(
                "leave-pair-out",
                f"On {data.name}, each AUC comes from leaving out {some} pairs of rows in turn.",
            )
        smaller = [thinned(data, splits, share, seed) for share in self.options.train_sizes]

        def plan(job: Job) -> Plan:
            return Plan(
                Trials.of(data, job, splits, None if kind == "loo" else code),
                None if pairs is None else Trials.of(data, job, pairs, code),
                Trials.of(data, job, [Split(everything, everything)], code)
                if "632" in kind
                else None,
                [Trials.of(data, job, own, None) for own in smaller],
            )

        return {name: plan(job) for name, job in self.jobs.items()}

    @property
    def series(self) -> list[Series]:
        return [one for plan in self.plans.values() for one in plan.series]

    def result(self) -> DatasetResult:
        data, (_, splits, repeats) = self.data, self.division
        errors = {name: error for name in self.plans if (error := self._error(name))}
        plans = {name: plan for name, plan in self.plans.items() if name not in errors}
        runs, comparisons, joint = (self._over_splits if splits[1:] else self._on_one_set)(plans)
        runs = {name: self._with_rest(run, name) for name, run in runs.items()}
        data.notes += [note for name, run in runs.items() for note in self._notes(name, run)]
        for name, error in errors.items():
            self._note("learner-failed", f"{name} failed on {data.name}: {error}")
        return DatasetResult(
            data.design.length,
            tuple(data.classes),
            data.positive,
            len(splits),
            repeats,
            *self.sizes,
            {name: runs.get(name) or Run(error=errors[name]) for name in self.jobs},
            tuple(comparisons),
            tuple(joint),
            tuple(dict.fromkeys(data.notes)),
        )

    def held_out(self) -> HeldOut:
        data, (_, splits, repeats) = self.data, self.division
        rows, design = np.concatenate([split.test for split in splits]), data.design
        finished = {name: plan for name, plan in self.plans.items() if not self._error(name)}
        return HeldOut(
            tuple(data.classes),
            rows if design.kept is None else design.kept[rows],
            np.arange(len(splits)).repeat([len(split.test) for split in splits]),
            repeats,
            data.truth[rows],
            None if design.weights is None else design.weights[rows],
            None if design.groups is None else design.groups[rows],
            {name: stacked(plan.folds.main) for name, plan in finished.items()},
        )

    def _error(self, learner: str) -> str | None:
        failed = (one.failures for one in self.plans[learner].series if one.failures)
        return next((failures[min(failures)] for failures in failed), None)

    def _values(self, plan: Plan, gauges: list[Gauge]) -> list[Values]:
        if self.division.kind == "loo":
            return values.left_out_singly(plan.folds, plan.pairs, gauges)
        found = values.over_folds(plan.folds, gauges)
        if (apparent := plan.apparent) is None:
            return found
        is_plus = self.division.kind == "632+"
        return [values.blended(*one, apparent, is_plus) for one in zip(found, gauges, strict=True)]

    def _over_splits(
        self, plans: Mapping[str, Plan]
    ) -> tuple[dict[str, Run], list[Duel], list[JointTest]]:
        options, sizes, level = self.options, self.sizes, self.options.settings.level
        found = {name: self._values(plan, self.gauges) for name, plan in plans.items()}
        runs, comparisons = {}, []
        for name, own in found.items():
            scores, claim = {}, None
            for one, its in zip(self.gauges, own, strict=True):
                interval = values.estimate(its, one, self.data, sizes, level)
                scores[one.metric.name] = self._score(interval, one, its)
                if one.metric.name == "error_rate" and options.claimed_error is not None:
                    claim = duels.claim_over_splits(
                        its.units, options.claimed_error, sizes.ratio, level
                    )
            runs[name] = Run(scores, self._pooled(plans[name].folds), claim=claim)
        overlap = self._overlap(plans, found)
        for place, one in enumerate(self.gauges):
            units = {name: own[place].units for name, own in found.items()}
            comparisons += duels.over_splits(units, one, overlap, options)
        if any(one.p_adjusted < 1 - level <= one.p_verdict for one in comparisons):
            self._note(
                "guarded-verdict",
                f"On {self.data.name}, the corrected t test parts learners that are not shown to "
                "beat chance, where it often errs. The verdicts follow a stricter form of it.",
            )
        return runs, comparisons, []

    def _overlap(
        self, plans: Mapping[str, Plan], found: Mapping[str, list[Values]]
    ) -> duels.Overlap:
        data, kind, options = self.data, self.division.kind, self.options
        if kind not in duels.OVERLAP_AT_CHANCE or options.test != "auto" or len(plans) < 2:
            return duels.Overlap(self.sizes.ratio)
        overlap = duels.Overlap(self.sizes.ratio, duels.OVERLAP_AT_CHANCE[kind])
        name, chance = ("kappa", 0.0) if kind == "loo" else ("auc", 0.5)
        name, chance = (name, chance) if data.classes else ("r2", 0.0)
        names = [one.metric.name for one in self.gauges]

        def is_skilled(learner: str) -> bool:
            if name in names:
                own = found[learner][names.index(name)]
            else:
                (own,) = self._values(plans[learner], [gauge(name, data.classes, data.positive)])
            return overlap.beats(own.units, chance, options.settings.level)

        return overlap._replace(unskilled=[one for one in plans if not is_skilled(one)])

    def _on_one_set(
        self, plans: Mapping[str, Plan]
    ) -> tuple[dict[str, Run], list[Duel], list[JointTest]]:
        models = {name: plan.folds.held_out(0, with_influence=True) for name, plan in plans.items()}
        runs, claimed = {}, self.options.claimed_error
        for name, model in models.items():
            found = estimates(
                model, model.able(one.metric for one in self.gauges), self.options.settings
            )
            scores = {
                one.metric.name: self._score(
                    found.get(one.metric.name, Estimate(math.nan)),
                    one,
                    own._replace(basis="test-set"),
                )
                for one, own in zip(
                    self.gauges, self._values(plans[name], self.gauges), strict=True
                )
            }
            runs[name] = Run(scores, claim=duels.claim_on_rows(model, claimed) if claimed else None)
        tested = [duels.on_one_test_set(models, one, self.options) for one in self.gauges]
        return runs, [d for own, _ in tested for d in own], [j for _, j in tested if j is not None]

    def _score(self, interval: Estimate, gauge: Gauge, found: Values) -> Score:
        folds = found.units if found.basis not in ("rows", "leave-pair-out") else np.empty(0)
        defined = folds[np.isfinite(folds)]
        each = [] if found.per_class is None else found.per_class.tolist()
        return Score(
            **vars(interval),
            measured_as=gauge.measured_as,
            basis=found.basis,
            folds=tuple(folds.tolist()),
            sd=float(defined.std(ddof=1)) if defined[1:].size else math.nan,
            undefined_folds=len(folds) - len(defined),
            incomplete_folds=found.incomplete,
            per_class=dict(zip(map(str, self.data.classes), each, strict=False)),
        )

    def _pooled(self, trials: Trials) -> dict[str, float]:
        _, model = trials.pooled()
        found = {f"pooled_{one.metric.name}": one.of(model).value for one in self.gauges}
        model.forget()
        return found

    def _with_rest(self, run: Run, learner: str) -> Run:
        plan, level = self.plans[learner], self.options.settings.level
        gauges = [one for one in self.gauges if one.measured_as.removesuffix(DISCRETE) != REFIT]

        def point(trials: Trials) -> LearningPoint:
            sizes = Sizes.of(trials.main.splits, self.data.design.length)
            found = zip(gauges, values.over_folds(trials, gauges), strict=True)
            return LearningPoint(
                sizes.train,
                {
                    one.metric.name: values.estimate(own, one, self.data, self.sizes, level)
                    for one, own in found
                },
            )

        fits = plan.folds.main.in_order()
        fit, predict, leaves = values.mean_of_defined(np.array([one[1:4] for one in fits])).tolist()
        curve = tuple(map(point, plan.by_size))
        return replace(
            run, fit_seconds=fit, predict_seconds=predict, leaves=leaves, learning_curve=curve
        )

    def _notes(self, learner: str, run: Run) -> Iterator[Note]:
        plan, where = self.plans[learner], f"{learner} on {self.data.name}"
        if said := [fit.warning for fit in plan.folds.main.in_order() if fit.warning]:
            yield Note(
                "learner-warned", f"{where} warned in {counted(len(said), 'fit')}: {said[0]}"
            )
        model = plan.folds.held_out(0)
        for one in self.asked:
            name, score = one.metric.name, run.metrics[one.metric.name]
            if not model.has(one.metric.needs):
                yield Note(
                    "needs-probabilities",
                    f"{lacking(one.metric)} Wrap {learner} as calibrated(...).",
                )
            elif score.undefined_folds:
                count = f"{score.undefined_folds:,} of {counted(len(score.folds), 'fold')}"
                yield Note(
                    "undefined-folds",
                    f"For {learner} on {self.data.name}, {name} is undefined in {count}, which "
                    "are left out.",
                )

    def _note(self, code: str, message: str) -> None:
        self.data.notes.append(Note(code, message))
