import math
import random
import struct
from decimal import Decimal, localcontext

import pytest

from perceptron._io import scan


def scanned(text):
    try:
        return float(scan.scan_svmlight(f"1 1:{text}\n".encode())[0][0])
    except scan.BadToken:
        return math.nan


def assert_reads_as_float(text):
    expected = float(text)
    assert scanned(text).hex() == (expected if math.isfinite(expected) else math.nan).hex(), text


EDGES = """0 -0 +.5 5. 1E5 0e999 0.0e-30 1e22 1e23 9007199254740993 9007199254740992.5
18446744073709551615 18446744073709551616 9999999999999999999e64 1e-64 4.9e-324 2e-324
2.2250738585072011e-308 1.7976931348623157e308 1.8e308 0.000000000000000000000000123
00000000000000000000001 1e00000000000000000002 1e18446744073709551617 1e-99999999999"""


@pytest.mark.parametrize("text", EDGES.split())
def test_edge_numbers_round_as_float_does(text):
    assert_reads_as_float(text)


def test_random_numbers_round_as_float_does():
    rng = random.Random(0)
    for _ in range(20_000):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 22)))
        point = rng.randint(0, len(digits))
        assert_reads_as_float(f"{digits[:point]}.{digits[point:]}e{rng.randint(-80, 80)}")
        (any_double,) = struct.unpack("d", rng.randbytes(8))
        assert_reads_as_float(repr(any_double))


def test_numbers_beside_a_tie_round_as_float_does():
    rng = random.Random(1)
    with localcontext(prec=400):
        for _ in range(10_000):
            low = rng.random() * 10.0 ** rng.randint(-45, 60)
            tie = (Decimal(low) + Decimal(math.nextafter(low, math.inf))) / 2
            assert_reads_as_float(f"{tie:.{rng.choice([16, 17, 18, 30])}e}")


@pytest.mark.parametrize(
    "text", ["", "-", ".", "e5", "1e", "1e+", "--1", "1_0", "0x1", "nan", "１"]
)
def test_other_spellings_are_not_numbers(text):
    assert math.isnan(scanned(text))


def test_a_block_without_its_line_feed_is_refused():
    with pytest.raises(ValueError, match="line feed"):
        scan.scan_svmlight(b"1 2:3")
