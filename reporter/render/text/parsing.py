"""The Markdown that templates may write: CommonMark without raw HTML or images, plus formulas and `:::` blocks."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.dollarmath import dollarmath_plugin


def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.disable(["image", "autolink", "reference", "lheading", "code"])
    markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
    markdown.block.ruler.before("fence", "division", _division, {"alt": ["paragraph", "list"]})
    return markdown


def _division(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A line `::: kind title` opens a block and `:::` closes it. The token's `info` is the kind, empty for closing."""
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    if not text.startswith(":::"):
        return False
    if not silent:
        token = state.push("division", "", 0)
        token.info, _, token.content = text[4:].partition(" ")
        state.line = line + 1
    return True
