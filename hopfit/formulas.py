"""Formulas in a spec, parsed against a whitelist and never executed as code."""

import ast
import math
from collections.abc import Callable, Mapping

import numpy as np

from hopfit.arrays import Floats
from hopfit.errors import InvalidSpec, quoted
from hopfit.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH, MAX_MAGNITUDE

type _Evaluator = Callable[[Mapping[str, Floats]], Floats | float]

_OPERATORS: Mapping[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: Mapping[str, np.ufunc] = {
    "abs": np.absolute,
    "acos": np.arccos,
    "asin": np.arcsin,
    "atan": np.arctan,
    "cos": np.cos,
    "cosh": np.cosh,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "max": np.maximum,
    "min": np.minimum,
    "sign": np.sign,
    "sin": np.sin,
    "sinh": np.sinh,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}


class Formula:
    """A function of named columns."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[str] = []
        if len(text) > MAX_FORMULA_LENGTH:
            raise self._refusal(f"is longer than {MAX_FORMULA_LENGTH:,} characters")
        if "#" in text:  # Python's parser would drop the rest as a comment.
            raise self._refusal("holds a `#`")
        self._source = text.strip().replace("^", "**")
        try:
            tree = ast.parse(self._source, mode="eval")
        except SyntaxError, ValueError, RecursionError, MemoryError:
            raise self._refusal("cannot be read. Write products out, as in 2*x") from None
        self._evaluate = self._compile(tree.body, depth=0)

    def __call__(self, columns: Mapping[str, Floats]) -> Floats | float:
        return self._evaluate(columns)

    def _refusal(self, reason: str) -> InvalidSpec:
        return InvalidSpec(f"The formula {quoted(self.text)} {reason}.")

    def _compile(self, node: ast.expr, depth: int) -> _Evaluator:
        if depth > MAX_FORMULA_DEPTH:
            raise self._refusal(f"is nested more than {MAX_FORMULA_DEPTH} deep")
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                if not number < MAX_MAGNITUDE:
                    raise self._refusal("holds a number that is not below 1e150")
                return lambda _: float(number)
            case ast.Name(id="pi"):
                return lambda _: math.pi
            case ast.Name(id=name):
                self.names.append(name)
                return lambda columns: columns[name]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                function, operands = _OPERATORS[type(op)], [left, right]
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                function, operands = _OPERATORS[type(sign)], [operand]
            case ast.Call(func=ast.Name(id=name), args=operands, keywords=[]):
                if name not in _FUNCTIONS:
                    known = ", ".join(_FUNCTIONS)
                    raise self._refusal(f"calls {quoted(name)}. The functions are {known}")
                function = _FUNCTIONS[name]
                if len(operands) != function.nin:
                    raise self._refusal(f"must give {name} {function.nin} argument(s)")
            case _:
                raise self._refusal(
                    f"holds {quoted(ast.get_source_segment(self._source, node))}. "
                    "Only numbers, columns, + - * / ^ and functions are allowed"
                )
        parts = [self._compile(operand, depth + 1) for operand in operands]
        return lambda columns: function(*(part(columns) for part in parts))
