"""Counts how often a report says the same thing about different columns, models or numbers."""

import re
from collections import Counter

from reporter.render.text import markup
from reporter.render.text.document import compose_report
from reporter.render.text.labels import label

BLANK = "#"


def sentences(markdown):
    """Those of paragraphs, lists, boxes and captions. Headings, run-in labels and formulas are not sentences."""
    text = re.sub(r"(?ms)^```text$.*?^```$", "", markdown)
    text = re.sub(r"(?m)^(#|:::|\$\$).*$", "", text)
    text = re.sub(r"(?<!\\)\$.*?(?<!\\)\$", BLANK, text)
    text = re.sub(r"\*\*[^*\n]*[.:?]\*\*|\*(Key idea|What it says)[^*\n]*:\*", "\n\n", text)
    for paragraph in re.split(r"\n\n|\n(?:- |\d\. )", text):
        yield from filter(None, re.split(r"(?<=[.?]) (?=[^a-z])", " ".join(paragraph.removeprefix("- ").split())))


def masked(sentence, names=()):
    """With every name, level, number, reference and list of them as one blank."""
    text = re.sub(r"\[.*?\]\(#.*?\)|`.*?`|\*\*.*?\*\*|(?<!\\)\*.*?(?<!\\)\*", BLANK, sentence).lower()
    for name in sorted(names, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(name.lower())}(?!\w)", BLANK, text)
    spelled = "|".join(label("text.spelled").split()[1:])
    text = re.sub(rf"[−+<>]? ?\d[\d,.]*%?|\b({spelled})\b", BLANK, text)
    return re.sub(r"(the )?#(,? ?(and |or |to )?(the )?#| others)*", BLANK, " ".join(text.replace("#", " #").split()))


def repeated(result, most=2):
    """The patterns that come more than `most` times, with their counts. Page 1 words its points alike on purpose."""
    document = compose_report(result)
    known = document.names
    names = {text for name in known.columns for text in (known.label(name), known.unit(name))}
    names |= {text for key in result.models for text in (known.model(key), known.model_title(key))}
    names = [str(markup.escape(name)) for name in names if len(name) > 1]
    counts = Counter(
        masked(sentence, names).rstrip(". ") for sentence in sentences(document.markdown.partition("::: contents")[2])
    )
    return {pattern: count for pattern, count in counts.items() if count > most}
