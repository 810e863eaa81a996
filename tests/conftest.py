import signal

import pytest
from hypothesis import settings

from perceptron._kernels import builds

# A shell's background jobs ignore Ctrl-C, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=builds.available())
def every_build(request):
    before = builds.active()
    builds.use(request.param)
    yield request.param
    builds.use(before)
