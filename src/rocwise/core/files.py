"""Writing outputs so that nothing is ever lost."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rocwise.core.errors import InputError


def user_path(name: str | os.PathLike[str]) -> Path:
    """`Path.expanduser` would refuse a file whose name merely starts with a tilde."""
    return Path(os.path.expanduser(name))


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")


@contextmanager
def replacing(path: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """A temporary file that becomes `path` once it is completely written."""
    try:
        check_output(path, inputs)
        target = path.resolve()  # Write through a link, not over it.
        temporary = target.with_name(f".rocwise-{secrets.token_hex(6)}{path.suffix}")
        try:
            temporary.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
