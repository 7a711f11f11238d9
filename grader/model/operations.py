"""The value and the partial derivatives of each elementwise operation, for `kernels.py` to compile.

The exponential and the logarithm are written out, because the C library's take one number at a time.
These have no branches or tables, so a loop over them uses the processor's vector instructions.
"""

import math

from grader.model.compiling import inlined, reinterpreted
from grader.model.tape import Op

(
    INPUT, CONSTANT, COPY, ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, NEGATE, ABS, SQRT, EXP, EXPM1, LOG, LOG1P,
    SIGMOID, SOFTPLUS, LOG_GAMMA, ERF, ERFC, LESS, LESS_EQUAL, EQUAL, MAXIMUM, MINIMUM, SELECT, MULTIPLY_ADD,
    SINH, ERFCX, TAN, PACK, UNPACK, CHOLESKY, SOLVE, PRODUCT, DATA_PRODUCT,
) = map(int, Op)  # fmt: skip
FIRST_LIBRARY_CODE = len(Op)

# log 2 in two parts. The first has so few digits that its product with an exponent is exact.
_LOG_2, _REST_OF_LOG_2 = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding this leaves the nearest whole number in a float's last bits
_BITS_OF_ROOT_HALF = 0x3FE6A09E667F3BCD
_SMALLEST_NORMAL = 2.0**-1022


@inlined
def exp(x: float) -> float:
    """Writes x as k log 2 + r, sums the Taylor series of exp(r), and multiplies by 2 to the power k."""
    x = -750.0 if x < -750.0 else x
    x = 750.0 if x > 750.0 else x
    shifted = x * 1.4426950408889634 + _ROUNDER
    k, power = shifted - _ROUNDER, reinterpreted(shifted) - reinterpreted(_ROUNDER)
    r = x - k * _LOG_2 - k * _REST_OF_LOG_2
    r2 = r * r
    r4 = r2 * r2
    low = 1 / 2 + r * (1 / 6) + r2 * (1 / 24 + r * (1 / 120))
    middle = 1 / 720 + r * (1 / 5040) + r2 * (1 / 40320 + r * (1 / 362880))
    high = 1 / 3628800 + r * (1 / 39916800) + r2 * (1 / 479001600 + r * (1 / 6227020800))
    series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
    half = power >> 1  # in two factors, since 2 to the power k may itself be out of range
    return series * reinterpreted((half + 1023) << 52) * reinterpreted((power - half + 1023) << 52)


@inlined
def log(x: float) -> float:
    """Writes x as m times 2 to the power k, with m near 1, and sums the series of 2 artanh((m-1) / (m+1))."""
    tiny = x < _SMALLEST_NORMAL
    bits = reinterpreted(x * 2.0**54 if tiny else x)
    power = (bits - _BITS_OF_ROOT_HALF) >> 52
    f = reinterpreted(bits - (power << 52)) - 1.0
    k = reinterpreted(power + reinterpreted(_ROUNDER)) - (_ROUNDER + 54.0 if tiny else _ROUNDER)
    s = f / (2.0 + f)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4
    low = 2 / 3 + s2 * (2 / 5) + s4 * (2 / 7 + s2 * (2 / 9))
    middle = 2 / 11 + s2 * (2 / 13) + s4 * (2 / 15 + s2 * (2 / 17))
    series = s2 * (low + s8 * (middle + s8 * (2 / 19 + s2 * (2 / 21))))
    result = k * _LOG_2 + (f - (s * (f - series) - k * _REST_OF_LOG_2))
    result = result if x < math.inf else x
    result = -math.inf if x == 0.0 else result
    return math.nan if x < 0.0 else result


@inlined
def log1p(x: float) -> float:
    """Corrects the logarithm of 1 + x for what the rounding of that sum has lost."""
    total = 1.0 + x
    return log(total) + ((x - (total - 1.0)) / total if 0.0 < total < math.inf else 0.0)


@inlined
def erfcx(x: float) -> float:
    if x < 25.0:
        return math.exp(x * x) * math.erfc(x)
    tail = 0.5 / (x * x)  # erfc underflows here, and this series is exact to twelve digits
    return (1.0 - tail * (1.0 - 3.0 * tail * (1.0 - 5.0 * tail * (1.0 - 7.0 * tail)))) / (
        x * math.sqrt(math.pi)
    )


@inlined
def value(code: int, x: float, y: float, z: float) -> float:
    if code == ADD:
        return x + y
    if code == MULTIPLY:
        return x * y
    if code == SUBTRACT:
        return x - y
    if code == SELECT:
        return y if x != 0.0 else z
    if code == COPY or code >= PACK:
        return x
    if code == DIVIDE:
        return x / y
    if code == POWER:
        return x**y
    if code == NEGATE:
        return -x
    if code == ABS:
        return abs(x)
    if code == SQRT:
        return math.sqrt(x)
    if code == EXP:
        return exp(x)
    if code == EXPM1:
        return math.expm1(x)
    if code == LOG:
        return log(x)
    if code == LOG1P:
        return log1p(x)
    if code == SIGMOID:
        return 1.0 / (1.0 + exp(-x))
    if code == SOFTPLUS:
        return (0.0 if x < 0.0 else x) + math.log1p(math.exp(-abs(x)))
    if code == ERF:
        return math.erf(x)
    if code == ERFC:
        return math.erfc(x)
    if code == LESS:
        return 1.0 if x < y else 0.0
    if code == LESS_EQUAL:
        return 1.0 if x <= y else 0.0
    if code == EQUAL:
        return 1.0 if x == y else 0.0
    if code == MAXIMUM:
        return y if x < y else x
    if code == MINIMUM:
        return y if y < x else x
    if code == MULTIPLY_ADD:
        return x * y + z
    if code == SINH:
        return math.sinh(x)
    if code == LOG_GAMMA:
        return math.lgamma(x)
    return math.tan(x) if code == TAN else erfcx(x)


@inlined
def partials(code: int, x: float, y: float, result: float) -> tuple[float, float, float]:
    """Gives the derivatives of an operation's result by each of its three operands."""
    if code == ADD:
        return 1.0, 1.0, 0.0
    if code == MULTIPLY:
        return y, x, 0.0
    if code == SUBTRACT:
        return 1.0, -1.0, 0.0
    if code == SELECT:
        return (0.0, 1.0, 0.0) if x != 0.0 else (0.0, 0.0, 1.0)
    if code == COPY or code >= PACK:
        return 1.0, 0.0, 0.0
    if code == DIVIDE:
        inverse = 1.0 / y
        return inverse, -result * inverse, 0.0
    if code == POWER:
        return y * x ** (y - 1.0), result * math.log(x) if x > 0.0 else 0.0, 0.0
    if code == NEGATE:
        return -1.0, 0.0, 0.0
    if code == ABS:
        return math.copysign(1.0, x), 0.0, 0.0
    if code == SQRT:
        return 0.5 / result, 0.0, 0.0
    if code == EXP:
        return result, 0.0, 0.0
    if code == EXPM1:
        return result + 1.0, 0.0, 0.0
    if code == LOG:
        return 1.0 / x, 0.0, 0.0
    if code == LOG1P:
        return 1.0 / (1.0 + x), 0.0, 0.0
    if code == SIGMOID:
        return result * (1.0 - result), 0.0, 0.0
    if code == SOFTPLUS:
        return -math.expm1(-result), 0.0, 0.0
    if ERF <= code <= ERFC:
        return (2.0 if code == ERF else -2.0) * math.exp(-x * x) / math.sqrt(math.pi), 0.0, 0.0
    if LESS <= code <= EQUAL:
        return 0.0, 0.0, 0.0
    if MAXIMUM <= code <= MINIMUM:
        return (1.0, 0.0, 0.0) if result == x else (0.0, 1.0, 0.0)
    if code == MULTIPLY_ADD:
        return y, x, 1.0
    if code == SINH:
        return math.cosh(x), 0.0, 0.0
    if code == TAN:
        return 1.0 + result * result, 0.0, 0.0
    if code == ERFCX:  # far out, the first form would lose its digits in the subtraction
        return 2.0 * x * result - 2.0 / math.sqrt(math.pi) if x < 1e4 else -result / x, 0.0, 0.0
    h = 1e-6 * abs(x) + 1e-12  # a central difference, whose step keeps the argument's sign
    return (math.lgamma(x + h) - math.lgamma(x - h)) / (2.0 * h), 0.0, 0.0
