import pytest

from pdecore.protocol.formula import FormulaError, check_test_function, parse_formula

SCALES = ["1e-30", "1e-7", "1", "-3", "1e30"]

ADMISSIBLE = [
    "sin(pi*x)",
    "sin(200*pi*x)",
    "sin(3.1415927*x)",
    "x^200*(1-x)",
    "x^0.2*(1-x)",
    "sqrt(x*(1-x))",
    "x*log(x)",
    "sin(pi*x)^2/x",
    "exp(-1/(x*(1-x)))",
    "exp(-1/(1-(4*x-2)^2)) if abs(4*x-2)<1 else 0",
    "min(x,1-x)",
    "max(0,1-abs(x-1/3)/0.01)",
    "abs(sin(7*pi*x))",
    "sin(2*pi*x)*heaviside(x-0.5)",
    "(x<0.5)*x+(x>=0.5)*(1-x)",
    "x*(1-x)*exp(-10000*(x-0.3)^2)",
    "x*(1-x)*exp(100*x)",
    "x*(1-x)*tanh(100*(x-0.5))",
    "x*(1-x)/(1+exp(-2000*(x-0.5)^2))",
    "x*(1-x)/(x+0.01)",
    "x*(1-x)*legendre(47,2*x-1)",
]

REFUSED = {
    "(1-x)/x": "unbounded",
    "log(x)": "unbounded",
    "x*(1-x)/(x-1/3)": "unbounded",
    "sin(pi*x)+1e-9*x*(1-x)/(x-0.30013)": "unbounded",
    "x*(1-x)/(x^2-0.5)^2": "unbounded",
    "x*(1-x)*log(abs(x-0.30013))": "unbounded",
    "x*(1-x)*tan(2*x)": "unbounded",
    "x*(1-x)*sqrt(x-0.5)": "undefined",
    "9^9^9*x*(1-x)": "too large",
    "1e200*x*(1-x)": "too large",
    "0": "identically zero",
    "x-x": "identically zero",
    "cos(pi*x)": "not zero at x=0",
    "sin(3.14*x)": "not zero at x=1",
    "x*(1-x)*sign(x-1/3)": "discontinuous",
    "sin(pi*x)*(1+0.0001*(x>0.30013))": "discontinuous",
    "(x<0.5)*x+(x>0.5)*(1-x)": "discontinuous",
    "(x>0)*(x<1)": "discontinuous",
    "sin(pi*x)/x": "discontinuous",
    "x*(1-x)*atan(1/(x-0.30013))": "discontinuous|undefined",
    "sin(2000*pi*x)": "not resolved",
    "sin(4001*pi*x)": "not resolved",
    "sin(pi*x)+0.0005*sin(4000*pi*x)": "not resolved",
    "x*(1-x)*sin(1/x)": "not resolved",
    "abs(sin(1500*pi*x))": "not resolved",
    "sin(pi*x)+exp(-1e12*(x-0.30013)^2)": "not resolved",
    "sin(pi*x)+max(0,1-1e6*abs(x-0.30013))": "not resolved",
    "x*(1-x)*tanh(1e6*(x-0.30013))": "not resolved",
    "(1-x)*(1-exp(-1e10*x))": "not resolved",
}


@pytest.mark.parametrize("text", ADMISSIBLE)
def test_admissible_at_every_scale(text):
    for scale in SCALES:
        assert check_test_function(parse_formula(f"{scale}*({text})")) is None


@pytest.mark.parametrize("text", REFUSED)
def test_refused_for_the_same_reason_at_every_scale(text):
    for scale in SCALES:
        with pytest.raises(FormulaError, match=REFUSED[text]):
            check_test_function(parse_formula(f"{scale}*({text})"))


def test_only_the_end_condition_can_be_waived():
    check_test_function(parse_formula("cos(pi*x)"), vanishing=False)
    check_test_function(parse_formula("1"), vanishing=False)
    for text in ("1/x", "sign(x-0.3)", "0", "cos(2000*pi*x)"):
        with pytest.raises(FormulaError):
            check_test_function(parse_formula(text), vanishing=False)


def test_a_finer_grid_resolves_more():
    formula = parse_formula("sin(400*pi*x)")
    check_test_function(formula, grid_points=4001)
    with pytest.raises(FormulaError, match="not resolved by 2001"):
        check_test_function(formula)
