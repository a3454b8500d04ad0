"""Canonical ASCII text for a tree: the fewest brackets that still read back as that tree."""

from pdecore.protocol.formula.tree import COMPARISONS, Node

_IF, _OR, _AND, _COMPARE, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(9)
_BINDING = {
    "if": _IF,
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARE),
    "+": _SUM,
    "-": _SUM,
    "*": _PRODUCT,
    "/": _PRODUCT,
    "neg": _SIGN,
    "^": _POWER,
}


def to_text(node: Node, at_least: int = _IF) -> str:
    """Print `node`, in brackets if it binds more loosely than `at_least`."""
    binding = _BINDING.get(node.op, _ATOM)
    text = _bare(node, binding)
    return f"({text})" if binding < at_least else text


def _bare(node: Node, binding: int) -> str:
    op, args = node.op, node.args
    if op == "number":
        return repr(node.value).removesuffix(".0").replace("e+", "e").replace("e-0", "e-")
    if not args:
        return op
    if binding == _ATOM:
        return f"{op}({','.join([to_text(arg) for arg in args])})"
    if op == "neg":
        return f"-{to_text(args[0], _POWER)}"
    if op == "if":
        return f"{to_text(args[1], _OR)} if {to_text(args[0], _OR)} else {to_text(args[2])}"
    left = to_text(args[0], binding + 1 if binding in (_POWER, _COMPARE) else binding)
    right = to_text(args[1], binding + 1)
    if binding in (_SUM, _PRODUCT) and right.startswith("-"):
        right = f"({right})"
    return f"{left} {op} {right}" if op.isalpha() else f"{left}{op}{right}"
