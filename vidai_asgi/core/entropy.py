"""Randomness for ids: our own, so that an application's `random.seed()` cannot repeat them."""

import os
from random import Random

_entropy = Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_entropy.seed)

random_bits = _entropy.getrandbits
