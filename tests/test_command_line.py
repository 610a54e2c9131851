"""What all the commands share: help, completion and the meaning of their options."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

from rocwise.cli.app import app

COMMANDS = get_command(app).commands


def options_of(name):
    return {word: one for one in COMMANDS[name].params for word in one.opts + one.secondary_opts}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_with_real_options(cli, name):
    examples = re.findall(rf"^ +rocwise {name} (.+)", cli(name, "--help").out, re.MULTILINE)
    used = {word for line in examples for word in shlex.split(line.rstrip("\\")) if word[0] == "-"}
    assert used
    assert used <= options_of(name).keys()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rocwise ev", ["evaluate"]), ("rocwise threshold --max", ["--maximize"])],
)
def test_the_shell_completes(typed, offered):
    asking = {"_ROCWISE_COMPLETE": "complete_bash", "COMP_WORDS": typed}
    asking["COMP_CWORD"] = str(typed.count(" "))
    command = [sys.executable, "-m", "rocwise"]
    assert subprocess.check_output(command, env=os.environ | asking, text=True).split() == offered
