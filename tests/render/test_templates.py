"""The template language: escaping, layout of the source, numbering, and a user's own templates."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reporter.errors import InputError
from reporter.render.style import style_from
from reporter.render.text.document import compose
from reporter.render.text.parsing import parser
from reporter.render.text.plain import as_text
from reporter.results.style import Style
from reporter.settings import Appearance
from tests.render import factory


def composed(source, notes=None, **context):
    result = factory.result(style=Style(templates={"mine.md.j2": source}, notes=notes or {}))
    return compose("mine.md.j2", result, context=context)


def text_of(source, **context):
    return as_text(composed(source, **context))


ROUTES = [
    "{{ x }}",
    "- {{ x }}",
    "# {{ x }}",
    "{{ x|level }}",
    "{{ x|code }}",
    "{{ x|code_block }}",
    "{% macro m() %}{{ x }}{% endmacro %}{{ m() }}",
    "{% set nothing %}{% endset %}{{ nothing ~ x }}",
    "{% set nothing %}{% endset %}{{ nothing + x }}",
    "{% set nothing %}{% endset %}{{ [nothing, x]|join }}",
    "{% call key_idea(x) %}{% endcall %}",
]
AWKWARD = st.text(" \n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~a1", min_size=1, max_size=12).filter(str.strip)


@pytest.mark.parametrize("source", ROUTES)
@settings(max_examples=15)
@given(name=AWKWARD)
@example(name="<b>&amp;</b> $a$ {#id}")
@example(name="1. [](#summary)")
@example(name="::: table x")
@example(name="  - a\n# b")
def test_any_text_prints_as_typed(source, name):
    assert text_of(source, x=name).split() == name.split()


def test_a_template_can_write_neither_html_nor_a_picture():
    html = parser().render(composed("<script>1</script> ![](picture.png)").markdown)
    assert "<script" not in html and "<img" not in html


def test_bare_numbers_take_the_house_format():
    assert text_of("{{ a }} {{ b }} {{ c }}", a=-1e-5, b=12000, c=None) == "−0.0000100 12,000 not defined"


def test_only_a_blank_line_ends_a_paragraph():
    source = """
    {% macro said(word) %}
      {% if word %}
        {{ word }}
      {% endif %}
    {% endmacro %}
    {{ said("One") }}
    {{ said("") }}
    {% if true %}two{% endif %}
    {{ said("three") }}.

    Four.
    """
    assert text_of(source) == "One two three.\nFour."


def test_lists_are_worded():
    assert text_of("{{ x[:1]|listing }}; {{ x[:3]|listing('or') }}; {{ x|listing(limit=2) }}", x=list("abcde")) == (
        "a; a, b or c; a, b and 3 others"
    )


def test_things_are_numbered_in_order_and_references_reach_forward():
    figure = '{{% call figure("{}", "x.y", alt="") %}}Caption{{% endcall %}}'
    document = composed(
        '::: contents\n:::\n# One\n{{ ref("b") }}, {{ ref("deep") }}, {{ ref("absent") }}\n'
        + figure.format("a")
        + '\n# Two\n## Deep {{ anchor("deep") }}\n'
        + figure.format("b"),
        notes={"deep": "My *own* words"},
    )
    assert as_text(document).splitlines() == [
        *("1 One", "Figure 2, Section 2.1, the full report", "Figure 1. Caption"),
        *("2 Two", "2.1 Deep", "Analyst’s note", "My *own* words", "Figure 2. Caption"),
    ]
    assert document.unresolved == ["absent"]


def overriding(folder, name, source):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(source)
    return factory.result(style=style_from(Appearance(template=folder)))


def test_an_override_replaces_one_template_and_can_extend_it(tmp_path):
    source = '{% include "default/sections/glossary.md.j2" %}\n\n**BFI.** Base flow index.'
    text = as_text(compose("sections/appendix.md.j2", overriding(tmp_path, "sections/glossary.md.j2", source)))
    assert text.index("Baseline.") < text.index("BFI. Base flow index.") < text.index("Reproducing this report")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("sections/glossary.md.j2", "\n{% if %}", "mistake on line 2"),
        ("sections/glossary.md.j2", "{% if true %}\n{% endif %}\n{{ result.nope }}\n", "failed on line 3: .*nope"),
        ("sections/glossary.md.j2", "{{ 1|nope }}", "failed on line 1: .*nope"),
        ("sections/glossary.md.j2", '{% include "../pyproject.toml" %}', "there is no template"),
        ("sections/glossary.md.j2", '{{ result.parse_file("result.json") }}', "unsafe"),
        ("sections/glosary.md.j2", "", "Did you mean 'sections/glossary.md.j2'"),
        ("glossary.md", "", "holds no templates"),
    ],
)
def test_a_faulty_override_is_named(tmp_path, name, source, message):
    with pytest.raises(InputError, match=message):
        compose("sections/appendix.md.j2", overriding(tmp_path, name, source))
