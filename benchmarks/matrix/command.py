"""The matrix's column for `metrofit fit`: the whole process, which always reads and fits."""

from benchmarks.matrix.features import Export, Fitting, Question, Task
from benchmarks.matrix.interface import CAP_SECONDS, Given, NotOfferedError
from benchmarks.programs import run
from benchmarks.timing import milliseconds
from tests.harness import METROFIT

_EXPORTS = {"trace.csv": "--trace", "report.html": "--report"}


def by_command(task: Task, given: Given, seed: int) -> float:
    command = [METROFIT, "fit", given.path, f"--seed={seed}", *_flags(task, given)]
    return milliseconds(lambda: run(*command, seconds=CAP_SECONDS))


def _flags(task: Task, given: Given) -> list[str]:
    match task:
        case Fitting(settings):
            return [
                f"--{field.replace('_', '-')}={each}"
                for field, value in settings.items()
                for each in (value if isinstance(value, list) else [value])
            ]
        case Question(name, _, value):
            return [f"--{name}={value}"]
        case Export(file) if file in _EXPORTS:
            return [f"{_EXPORTS[file]}={given.path.with_name(file)}"]
    raise NotOfferedError
