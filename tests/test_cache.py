import time
from concurrent.futures import ThreadPoolExecutor

from knnbook.cache import cached


def test_a_truncated_entry_is_computed_again(tmp_path):
    assert cached("t", [1], lambda: "first" * 99) == cached("t", [1], lambda: "second")
    (path,) = tmp_path.glob("cache/t/*.pickle")
    for size in (0, 1, 50):
        path.write_bytes(path.read_bytes()[:size])
        assert cached("t", [1], lambda size=size: str(size) * 99) == str(size) * 99


def test_one_caller_computes_while_the_others_wait():
    calls = []

    def compute():
        calls.append(time.sleep(0.05))
        return len(calls)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: cached("t", "key", compute), range(4))) == [1] * 4
