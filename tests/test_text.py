import pytest

from hitherto.text import first_line

CODE = ("2 ** 8", "2**8 or 3**4", "f(**a, **b)", "src/**/*.py, lib/**/*.ts", "`**x**`", "a *b* c")


@pytest.mark.parametrize("code", CODE)
def test_a_headline_loses_its_bold_and_keeps_its_code(code):
    assert first_line(f"# **Why:** use {code} **`here`**\nMore", 100) == f"Why: use {code} `here`"
