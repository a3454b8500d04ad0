"""What the grammar reads, drops and refuses. The examples are model-written and model-labelled."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pdecore.protocol.formula import FormulaError, check_test_function, parse_formula, read_formula

PUBLISHED = Path(__file__).parents[2] / "archive" / "published" / "commands.csv"
X = np.linspace(0, 1, 101)

SPELLINGS = {
    "x*(1-x)": [
        "x(1−x)", "x·(1 – x)", "x⋅(1-x)", "𝑥(1−𝑥)", "ｘ（１－ｘ）", "x\u00a0*\u200b(1-x)",
        "x.*(1-x)", r"x\*(1-x)",
        "x[1-x]", r"x\,\left(1-x\right)", r"$$x \times \bigl(1-x\bigr)$$", r"\[x\{1-x\}\]",
        r"\boxed{x(1-x)}", "**x*(1-x)**", "*x*(1-x)*", '"x*(1-x)"', "```python\nx*(1-x)\n```",
        "<x*(1-x)>", "φ₁(x) = x(1-x)", r"$\varphi_{12}(x) := x(1-x)$", "phi = `x*(1-x)`",
        "lambda x: x*(1-x)", "v(x)=+x*(1-x)", "_x(1-x)_",
    ],
    "sin(2*pi*x)": [
        "sin(2πx)", "sin(2pix)", "sin 2πx", r"\sin 2\pi x", r"\sin{2\pi x}", "Sin[2 Pi x]",
        r"\operatorname{sin}\!\left(2\,\pi\,x\right)", "math.sin(2*math.pi*x)", "sin (2.*pi*x)",
        "numpy.sin(2.0 * numpy.pi * x)", r"\text{sin}(2𝜋x)",
    ],
    "sin(pi*x)^2": ["sin²(πx)", r"\sin^{2}(\pi x)", "sin(πx)²", "pow(sin(pi*x),2)", "sin^2 πx"],
    "x*exp(-5*x)": ["xe^{-5x}", "x e^(-5x)", "xe⁻⁵ˣ", "x*np.e**(-5*x)", "xexp(-5x)", r"x\exp(-5x)"],
    "x^10*(1-x)^3": ["x¹⁰(1-x)³", "x^{10}(1-x)^3", "x**10 (1-x)**3", "x^10(1-x)^3"],
    "1/2*x": ["½x", r"\frac12 x", r"\tfrac{1}{2}x", "(1/2)x", "1÷2×x", "Rational(1,2)*x"],
    "sqrt(x)*(1-x)": ["√x*(1-x)", r"\sqrt{x}(1-x)", "√(x)(1-x)"],
    "cbrt(x)+x^(1/4)": [r"\sqrt[3]{x}+\sqrt[4]{x}"],
    "log10(1+x)*log2(x)": [r"\log_{10}(1+x)\log_2(x)", "log₁₀(1+x) log2(x)"],
    "x*abs(1-abs(x))": ["x|1-|x||", r"x\left|1-\lvert x\rvert\right|", "x*Abs(1-np.fabs(x))"],
    "x if x<=0.5 else 1-x": [
        "np.where(x <= .5, x, 1-x)", "Piecewise((x, x ≤ 0.5), (1-x, True))",
        r"\begin{cases} x & x \le 0.5 \\ 1-x & \text{otherwise} \end{cases}",
        r"\begin{cases} x, & \text{if } x \leq 0.5 \\ 1-x, & \text{else} \\ \end{cases}",
        "x <= 0.5 ? x : 1-x",
    ],
    "x*(0.2<x and x<0.8)": ["x*(0.2<x<0.8)", "x*((0.2<x)&(x<0.8))", "x*[0.2 < x && x < 0.8]"],
    "x<0.2 or x>0.8": ["(x<0.2)|(x>0.8)"],
    "min(max(x,0),1)*atan(x)": ["np.clip(x,0,1)*np.arctan(x)"],
    "exp(-x^2)": ["e^-x^2", "e^{-x²}", "exp(-(x**2))"],
    "2*exp(x)-0.002*x": ["2e^x-2e-3x"],
    "x*(1-x)*exp(x)": ["x*(1-x) exp(x)", "x (1-x) e^x"],
    "sin(pi*x)*cos(pi*x)": ["sin πx cos πx", "sin(pi*x)cos(pi*x)"],
}  # fmt: skip

DROPPED = [
    "# k=3, times two", " // lowest mode", " — peaks near x=0.5", " – simple bubble", ".", ",", "_",
    " — Gaussian bump", " (a symmetric bubble)", ". This probes a(x).", "; mode 3 next", " ✅",
    " to probe the diffusion term", " for x in [0, 1]", ", 0 ≤ x ≤ 1", " on (0,1)", "<|im_end|>",
    "</s>", "<end_of_turn>", "assistant to=final", " to=all 天天中彩票 code", "ુમ", " тест", '"}',
    "\tRTLU", "_code_block", " → tests diffusion", "numerusform to=final code",
    " to=functions.exec_command code", "】【。", " ```", "final",
    " to=all:final code_block none 123", " — 2nd bubble", " — emphasises x near 0", "<br>",
    "\ufffd", "\x00", " example", " signal",
]  # fmt: skip

NOT_DROPPED = [
    " times 2", " times two", " squared", " plus one", ", squared", " (squared)", " — cubed", "!",
    "'", "′", "ᵀ", "ⁿ", "₂", "_2", "_k", "2", " 2", ".5", " k", "t", " alpha", " ω", "∘sin",
    " foo(x)", "*foo", "*", "**", "^", " +", ")", " % 2", "//2", " mod 1", " @ x", " = 0.3",
    ".diff(x)", " dx", " for x<0.5", " on [0, 0.5]", " on the left half", ", x>0.5", " if x<0.5",
    " and zero elsewhere", " and sin(pi*x)", "; sin(pi*x)", " — sin(pi*x)", " or x^2", " over 2",
    " multiplied by exp(x)", " (normalized)", " scaled by 10", " x in [0,1]", " e.g. this",
    " x exp(x)", " (2)", " (3/18)", " sine", " ...", " ± 1", " to the 3rd", " 的平方", " ⊗ x",
    " to=all *exp(x)", "<|x|>*2", " assistant (1+x)", " - a", " - a*x", " - half", " – k", ", 2",
    r" \cdot \alpha", r" \chi_{[0,1/2]}", " (with x -> 1-x)", " gaussian",
    " - its mean", " \\", "[1]", " (left half)", " (its derivative)", " (negative)",
    " to fourth order", "atanx", "xxx", " sechx", "xsinxcosx", " besselj", "\u0445", " thrice",
    " (amplitude 100)", " (factor of 10)", " (positive part)", ", rectified", " mal zwei",
    " の二乗",
    " to=all times two", " to=all 2", " to=all code exp(x)", " <sup>2</sup>", " # one\n*exp(x)",
]  # fmt: skip

REFUSED = [
    "", "x(1-x", "1/2x", "x/2(1-x)", "sin(pi x)/2pi", "e^2x", "e^-5 x", "2^3x", "x2", "1 000*x",
    "sin^-1(x)", "sin pi*x", "sin x^2", "sin x (1-x)", "√x(1-x)", "√2x", "x²^3", "2½x", "sinc(x)",
    r"2\frac{1}{2}x", "log(x,2)", "min(x)", "1e400*x", "1e-400*x", "x==1", "x and 1", "0x10",
    "x if x else 1", "legendre(x,x)", "legendre(1000,x)", "__import__('os')", "x.real", "Π*x",
    "sin(pi*x) sin(2*pi*x) sin(3*pi*x)", "`x*(1-x)` `x`", "$x$ $(1-x)$", "1_000*x", "x^1,5",
    "x*(1-x)^2 x^2*(1-x) x*(1-x)*(2*x-1) sin(2*pi*x)", "sin(pi*x) x*(1-x)", "٣*x",
]  # fmt: skip


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_spellings_give_the_same_tree(canonical):
    assert str(parse_formula(canonical)) == canonical
    read = {text: str(parse_formula(text)) for text in SPELLINGS[canonical]}
    assert read == dict.fromkeys(read, canonical)


@pytest.mark.parametrize("tail", DROPPED)
def test_text_that_cannot_continue_a_formula_is_dropped_and_returned(tail):
    assert read_formula("x*(1-x)" + tail) == (parse_formula("x*(1-x)"), tail.strip())
    with pytest.raises(FormulaError):
        parse_formula("x*(1-x)" + tail)


@pytest.mark.parametrize("text", ["x*(1-x)" + tail for tail in NOT_DROPPED] + REFUSED)
def test_doubtful_text_is_refused_in_one_short_line(text):
    with pytest.raises(FormulaError, match=r"\A[^\n]{10,200}\Z"):
        read_formula(text)


@pytest.mark.parametrize(
    "text",
    [
        "+".join("x" * 5000),
        "+".join("x" * 1500),
        "-" * 10_000 + "x",
        "-" * 3000 + "x",
        "(" * 1000 + "x" + ")" * 1000,
        "x^" * 1000 + "x",
        "√" * 3000 + "x",
        "|" * 3000,
        "x if x<1 else " * 200 + "x",
        "(0<" * 25 + "x" + "<1)" * 25,
    ],
    ids=lambda text: f"{text[:6]}..{len(text)}",
)
def test_limits_on_length_and_depth(text):
    with pytest.raises(FormulaError, match=r"longer than|more than"):
        parse_formula(text)


def test_a_long_product_over_roots_is_within_the_limits():
    roots = np.polynomial.legendre.leggauss(95)[0]
    formula = parse_formula("x*(1-x)*" + "*".join(f"(2*x-1-({root}))" for root in roots))
    np.testing.assert_allclose(formula(X), X * (1 - X) * np.prod(2 * X[:, None] - 1 - roots, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9**9**9", np.inf),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1*4", 2),
        ("8/4/2", 1),
        ("1/0", np.inf),
        ("(-8)^(1/3)", np.nan),
        ("log(-1)<0", np.nan),
        ("(x<2)+(x<3)", 2),
        ("Piecewise((1, x>2))", np.nan),
        ("legendre(2,0.5)+chebyshevt(2,0.5)+erf(0)", -0.625),
    ],
)
def test_evaluation_keeps_the_shape_and_never_warns(text, expected):
    values = parse_formula(text)(np.zeros((2, 3)))
    np.testing.assert_array_equal(values, np.full((2, 3), expected, dtype=float), strict=True)


def test_the_result_is_never_the_callers_array():
    assert not np.shares_memory(parse_formula("x")(X), X)


def test_equality_is_by_tree():
    assert len({parse_formula("x(1-x)"), parse_formula("(x)*(1.0 - x)")}) == 1
    assert parse_formula("x*(1-x)") != parse_formula("(1-x)*x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sin(pi*x)*abs(x)", []),
        ("min(x,1-x)", [0.5]),
        ("max(0,1-abs(x-0.5)/0.25)", [0.25, 0.5, 0.75]),
        ("abs(sin(3*pi*x))", [1 / 3, 2 / 3]),
        ("x if x^2<0.5 else 1-x", [0.5**0.5]),
        ("heaviside(x-1/7)*sign(x-1/e)", [1 / 7, 1 / np.e]),
        ("abs(max(0,x-1/3))", [1 / 3]),
        ("max(0,1e-6-abs(x-0.30013))", [0.300129, 0.30013, 0.300131]),
    ],
)
def test_breakpoints_are_exact(text, expected):
    assert parse_formula(text).breakpoints() == pytest.approx(expected, rel=0, abs=3e-16)


def test_every_accepted_published_formula_is_what_python_computes_and_is_admissible():
    with PUBLISHED.open(encoding="utf-8", newline="") as file:
        texts = {
            row["argument"]
            for row in csv.DictReader(file)
            if row["accepted"] == "true" and row["action"] in ("query", "check", "term_integrals")
        }
    assert len(texts) > 500
    points = np.array([0.0, 0.13, 0.5, 0.77, 1.0])
    for text in texts:
        formula, code = parse_formula(text), compile(text.replace("^", "**"), "table", "eval")
        # The table is the project's own, and Python is the independent reading.
        expected = [eval(code, vars(np).copy(), {"x": x}) for x in points]  # noqa: S307
        np.testing.assert_allclose(formula(points), expected, rtol=1e-11, atol=1e-15, err_msg=text)
        check_test_function(formula)


def test_reading_loads_neither_sympy_nor_scipy():
    code = (
        "import sys, pdecore.protocol.replies; sys.exit(bool({'sympy','scipy'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
