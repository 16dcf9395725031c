"""Seeds for separate streams of random numbers."""

import hashlib


def stream(seed: int, *names: object) -> int:
    """The seed of the stream that ``names`` call for, such as ``stream(seed, "split", 3)``.

    Unlike ``seed + 3``, it is unrelated to the streams of any other seed.
    """
    label = "/".join(map(str, [seed, *names]))
    return int.from_bytes(hashlib.sha256(label.encode()).digest()[:4]) >> 1  # fits a signed int32
