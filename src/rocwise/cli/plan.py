from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import rocwise as rw
from rocwise.cli import options

Share = float | None


def plan(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="A pilot's predictions.")] = None,
    auc: Annotated[
        Share, Option(metavar="SHARE", help="The expected AUC, without a pilot.")
    ] = None,
    against: Annotated[
        Share, Option(metavar="SHARE", help="Another model's AUC, else chance.")
    ] = None,
    correlation: Annotated[
        float, Option(metavar="R", help="Between the two AUCs; 0 for separate samples.")
    ] = 0.0,
    power: Annotated[Share, Option(metavar="SHARE", help="Find the sizes for this power.")] = None,
    positives: Annotated[
        int | None, Option(metavar="N", help="Find the power of this size.")
    ] = None,
    negatives: Annotated[int | None, Option(metavar="N", help="With --positives.")] = None,
    ratio: Annotated[
        Share, Option(metavar="R", help="Negatives for each positive, else 1.")
    ] = None,
    require: Annotated[
        str | None, Option(metavar="RULE", help="Find the cases that show this: 'recall>=0.99'.")
    ] = None,
    expect: Annotated[
        Share, Option(metavar="SHARE", help="For a rule, the value that the model really has.")
    ] = None,
    confidence: Annotated[float, Option(metavar="SHARE", help="That the rule holds.")] = 0.95,
    label: options.Label = None,
    positive: options.Positive = None,
    score: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="The pilot's scores: one model or two.")
    ] = None,
    lower_is_positive: options.LowerIsPositive = False,
    drop_missing: options.DropMissing = False,
    level: options.Level = 0.95,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    decimal: options.Decimal = None,
    output: options.Output = None,
    lang: options.Lang = "en",
    json: options.Json = False,
) -> None:
    """Find the cases needed, or the power, for an AUC, a difference of AUCs or a rule.

    \b
    Examples:
      rocwise plan --auc 0.75 --power 0.9 --ratio 4
      rocwise plan pilot.csv --label y --score new --score old --power 0.9
      rocwise plan --require 'recall>=0.99'
    """
    from rocwise.cli.output import Outputs
    from rocwise.evaluation.loading import Columns, Input
    from rocwise.evaluation.planning import plan_from_sample
    from rocwise.tables.table import ReadOptions

    outputs = Outputs(output, [file], lang)
    if require is not None:
        if {file, auc, against, positives, negatives, ratio} != {None} or (power and not expect):
            raise rw.InputError(
                "--require goes with --confidence, --expect and that one's --power."
            )
        found = rw.plan_rule(require, confidence=confidence, expected=expect, power=power or 0.8)
        return outputs.deliver(found, json)
    if file is None and auc is not None:
        result = rw.plan(
            auc,
            against,
            correlation=correlation,
            power=power,
            positives=positives,
            negatives=negatives,
            ratio=ratio,
            level=level,
        )
        return outputs.deliver(result, json)
    if file is None or correlation or {auc, against, negatives, ratio} != {None}:
        raise rw.InputError(
            "Give --auc, --require or a pilot file. A pilot sets the AUCs and the ratio."
        )
    source = Input(file, ReadOptions(sheet, encoding, decimal))
    weka = [] if label or score else source.weka(positive)
    loaded = weka[0] if weka else source.load(Columns(label, score), positive)
    sample = loaded.checked(lower_is_positive, drop_missing, "sampling")
    result = replace(plan_from_sample(sample, power, positives, level), inputs=loaded.paths)
    return outputs.deliver(result, json, notes=sample.notes)
