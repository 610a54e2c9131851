"""Writing the held-out predictions, as `rocwise evaluate` reads them."""

import re
from pathlib import Path

from rocwise.core.errors import InputError
from rocwise.core.files import replacing
from rocwise.experiments.results import Experiment

_SUFFIXES = (".csv", ".parquet")


def check_export(path: Path | None) -> Path | None:
    """The path, if it names a file rather than a folder."""
    if path is None or path.suffix.lower() in _SUFFIXES:
        return path
    if path.is_file() or (path.suffix and not path.is_dir()):
        raise InputError(
            f"Predictions go to a .csv or .parquet file or to a folder, not to {path}."
        )
    return None


def export(result: Experiment, path: Path) -> None:
    """Several data sets have different classes, so each gets a file of its own."""
    is_folder = check_export(path) is None
    for name in result.datasets:
        own = re.sub(r'[\\/:*?"<>|]', "_", name)
        target = path.with_stem(f"{path.stem}-{own}") if len(result.datasets) > 1 else path
        if is_folder:
            target = path / f"{own}-predictions.csv"
            try:
                path.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None
        table = result.predictions(name)
        with replacing(target, result.inputs) as temporary:
            (table.write_parquet if target.suffix.lower() == ".parquet" else table.write_csv)(
                temporary
            )
