import signal

import pytest
from hypothesis import settings

from perceptron import _isa

# A shell's background jobs ignore Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=_isa.available())
def every_build(request):
    before = _isa.active()
    _isa.use(request.param)
    yield request.param
    _isa.use(before)
