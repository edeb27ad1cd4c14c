"""Compiling a run's operators, telling the engine where they are, and reporting their faults."""

import math
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any

from worlds.support.errors import InputError
from worlds.support.text import plain
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.compiler.own import address_of, apart, exception_text, guarded
from xcs_core.engine.own import adaptors
from xcs_core.engine.rng import seeded_state
from xcs_core.engine.settings import OwnOperators
from xcs_core.operators.kinds import KINDS
from xcs_core.operators.records import sources
from xcs_core.parameters import NUMBERS, Parameters, value_of

import_module("xcs_core.engine.own.generator")


def link(own: OwnOperators, parameters: Parameters, seed: int) -> None:
    """An operator whose function is not at hand gets no address, and is never called."""
    addresses, fault = own.in_this_process()
    addresses[:], fault[:], own.salt = 0, 0, seeded_state(seed)
    for operator in parameters.operators:
        if function := operator.function:
            number, inputs = list(KINDS).index(operator.kind), KINDS[operator.kind].inputs
            arguments, values = [], own.values[number]
            for place, name in enumerate(sources(operator, function, NUMBERS)):
                if name in inputs:
                    arguments.append(f"inputs[{inputs.index(name)}]")
                else:
                    values[place] = value = value_of(parameters, name)
                    arguments.append(f"{type(value).__name__}(values[{number}, {place}])")
            try:
                _, addresses[number] = _compiled(operator.kind, function, ", ".join(arguments))
            except InputError as error:
                cause = error.__cause__
                raise InputError(plain(f"The operator {operator} cannot be compiled. {error}")) from cause


@cache
def _compiled(kind: str, function: FunctionType, arguments: str) -> tuple[object, int]:
    """The values of parameters are read as it runs, so a sweep of them compiles once."""
    scope: dict[str, Any] = {"function": guarded(function), "__name__": __name__}
    body = f"values = population.settings.own.values; return function({arguments})"
    exec(compile(f"def ask(population, inputs): {body}", "<operator>", "exec"), scope)
    adaptor = apart(getattr(adaptors, kind)(apart(scope["ask"])))
    return adaptor, address_of(adaptor, ClassifierSet, KINDS[kind].duty)


def raise_fault(own: OwnOperators, parameters: Parameters, time: int) -> None:
    """Raise the error of an operator that has failed, once."""
    _, fault = own.in_this_process()
    happened, number, raised, result = fault[0].tolist()
    if happened:
        fault[:], kind = 0, list(KINDS)[number]
        (operator,) = (each for each in parameters.operators if each.kind == kind)
        given = "nan or nothing" if math.isnan(result) else f"{result:g}"
        cause = f"raised {exception_text(raised)}" if raised else f"gave {given}, but must {KINDS[kind].duty}"
        raise InputError(
            plain(f"In step {time:,} the operator {operator} {cause}. The step was finished without it.")
        )
