"""Calibrating the columns of a table, whose names the calibrator then keeps."""

from dataclasses import replace

from rocwise.calibration.calibrators import Calibrator
from rocwise.calibration.fitting import check_per_class
from rocwise.calibration.maps import Binning
from rocwise.core.types import Label
from rocwise.evaluation.class_recalibration import class_recalibration
from rocwise.evaluation.layout import lay_out
from rocwise.evaluation.loading import Checks, Columns, Input
from rocwise.evaluation.recalibration import Recalibration, recalibration
from rocwise.inference.settings import Settings
from rocwise.tasks.reading import Given, read_classes


def calibrate_table(
    source: Input,
    columns: Columns,
    class_scores: str | None,
    pos_label: Label,
    checks: Checks,
    how: tuple[str | None, Binning, int, Settings],
) -> Recalibration:
    lower_is_positive, drop_missing, weight_kind = checks
    if class_scores is None:
        loaded = source.load(columns, pos_label)
        result = recalibration(loaded.checked(*checks), *how)
    else:
        check_per_class(pos_label, bool(lower_is_positive))
        loaded = lay_out(source, columns, (), (), class_scores, "multiclass", None)[0].loaded
        sampling = loaded.sampling(weight_kind, drop_missing)
        (model,) = read_classes(loaded.truth, {"": Given(loaded.scores, {})}, sampling)[""]
        result = class_recalibration(model, *how)
        result = replace(result, notes=(*loaded.notes, *result.notes))
    result = replace(result, inputs=loaded.paths)
    found = replace(result.calibrator, inputs=loaded.paths)
    if isinstance(found, Calibrator):
        return replace(result, calibrator=replace(found, score=next(iter(loaded.scores))))
    named = (replace(c, score=n) for c, n in zip(found.calibrators, loaded.scores, strict=True))
    return replace(result, calibrator=replace(found, calibrators=tuple(named)))
