import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.dashboard.markup import prose, whole

CODE = (
    *("2 ** 8", "2**8 or 3**4", "a*b*c", "f(*a, **b)", "src/**/*.py and lib/**/*.ts"),
    *("__init__.py", r"C:\_x\*", "a &amp; b", "<b>x</b>", "[a](javascript:b)", "xs[0](y)"),
)


@pytest.mark.parametrize("render", [whole, prose])
@pytest.mark.parametrize("code", CODE)
def test_code_is_shown_as_it_was_typed(render, code):
    assert html.unescape(re.sub("</?p>", "", render(code))).strip() == code


def test_markdown_is_rendered_with_the_searched_words_marked():
    text = "**Why:** *caching* `cache`\n\n```python\ncached = 2 ** 8\n```"
    assert whole(text, "the cache") == (
        "<p><strong>Why:</strong> <em><mark>caching</mark></em> <code><mark>cache</mark></code></p>"
        "\n<pre><code><mark>cached</mark> = 2 ** 8\n</code></pre>"
    )
    assert prose("Run ```sh make ``` first") == "Run <code>make </code> first"
    assert prose("Run ```npm install``` first") == "Run <code>npm install</code> first"


def test_a_table_loses_no_words():
    assert "<td>x</td>" in whole("|a|b|\n|-|-|\n|or|x|\n\na | b | c")
    assert "<code>x || y</code> stops" in whole("|a|b|\n|-|-|\n|or|`x || y` stops early|")


@given(st.lists(st.sampled_from([*'*`[]()<>&|-# \n!"', "amp", "http://a", "<img>", "```"])))
def test_no_text_brings_its_own_tags(parts):
    ours = "p|br|hr|em|strong|code|pre|mark|ul|li|h[1-6]|blockquote|table|thead|tbody|tr|th|td|a"
    link = r'<a href="http://[^"<>]*"( title="[^"<>]*")?>'
    assert "<" not in re.sub(f"</?({ours})>|{link}", "", whole("".join(parts), "amp"))
