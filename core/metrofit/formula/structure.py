"""What a formula's shape says about its parameters, before any point is seen."""

from collections.abc import Collection, Iterator

import numpy as np

from metrofit.arrays import Array
from metrofit.formula.functions import PERIODIC
from metrofit.formula.tree import Formula, Node, evaluate

_NONLINEAR = 2


def linear_parameters(formula: Formula, among: Collection[int]) -> list[int]:
    """Return as many of these parameters as enter the formula linearly, all together."""

    def grow(order: list[int]) -> list[int]:
        chosen: list[int] = []
        for index in order:
            if _order(formula.root, {*chosen, index}) < _NONLINEAR:
                chosen.append(index)
        return chosen

    each = [index for index in sorted(among) if _order(formula.root, {index}) < _NONLINEAR]
    forward, backward = grow(each), grow(each[::-1])
    return forward if len(forward) >= len(backward) else backward[::-1]


def angles(formula: Formula, among: Collection[int]) -> list[Formula]:
    """Return the arguments of the periodic functions that depend on any of these parameters."""
    arguments = (node.operands[0] for node in formula.root.walk() if node.op in PERIODIC)
    return [Formula(node, formula.names) for node in arguments if node.parameters() & {*among}]


def terms(node: Node) -> Iterator[Node]:
    """Yield the parts that are added up."""
    if node.op in ("+", "-", "neg"):
        for operand in node.operands:
            yield from terms(operand)
    else:
        yield node


def dimensions(formula: Formula) -> Array:
    """Return each parameter's units (parameters, 2), as powers of x's and y's; NaN if unknown.

    Added terms have the same units, a function's argument has none, and the whole has y's.
    """
    size = len(formula.names)
    unit = np.eye(size + 2)  # Units are a combination of the parameters', x's and y's.
    rules: list[Array] = []  # each of which should come to nothing

    def units(node: Node) -> Array:
        if node.op in ("parameter", "x"):
            return np.asarray(unit[int(node.value) if node.op == "parameter" else size])
        first, *others = [units(operand) for operand in node.operands] or [0 * unit[0]]
        match node.op:
            case "number" | "neg" | "abs":
                return first
            case "sqrt":
                return first / 2
            case "*" | "/":
                return first + others[0] if node.op == "*" else first - others[0]
            case "+" | "-":
                rules.append(first - others[0])
                return min(first, others[0], key=lambda known: np.count_nonzero(known[:size]))
            case "^" if not node.operands[1].has("x", "parameter"):
                return first * float(evaluate(node.operands[1], 0, (), ())[0])
            case "^":
                rules.append(others[0])
                if node.operands[0].op in ("*", "/"):
                    rules.append(first)
            case _:
                rules.append(first)
        return np.zeros(size + 2)

    whole = units(formula.root) - unit[-1]
    system = np.array([*rules, whole / 100])  # A power or a logarithm can contradict the last.
    inverse = np.linalg.pinv(system[:, :size])
    known = np.isclose((inverse @ system[:, :size]).diagonal(), 1)
    return np.where(known[:, None], np.round(-2 * inverse @ system[:, size:]) / 2, np.nan)


def _order(node: Node, chosen: set[int]) -> int:
    """Return 0 if a part is free of the chosen parameters, 1 if linear in them, and else more."""
    orders = [_order(operand, chosen) for operand in node.operands]
    match node.op:
        case "parameter":
            return int(node.value in chosen)
        case "+" | "-" | "neg":
            return max(orders)
        case "*":
            return sum(orders)
        case "/":
            return _NONLINEAR if orders[1] else orders[0]
    return _NONLINEAR if any(orders) else 0
