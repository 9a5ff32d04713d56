import os
from concurrent.futures import ThreadPoolExecutor

from hitherto.system import files


def test_writers_of_one_file_take_turns(machine):
    path, texts = machine.home / "page.md", [bytes([number]) * 50_000 for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: files.write(path, text), texts))
    assert path.read_bytes() in texts and os.listdir(machine.home) == ["page.md"]
