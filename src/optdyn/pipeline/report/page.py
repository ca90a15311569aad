"""The report's Markdown as one HTML file that needs no other."""

import base64
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from optdyn.pipeline.report.latex import with_numbers
from optdyn.pipeline.report.mathml import mathml
from optdyn.pipeline.report.templating import TEMPLATES

_FONT = Path(__file__).with_name("fonts") / "stix-two-math.woff"

# No line should end inside "γ = 1.5", or between a formula and its punctuation.
_SPACED_SIGN = re.compile(r"(?<=\S) ([=×≤≥]) (?=\S)")
_PUNCTUATED_FORMULA = re.compile(r'(\(?)(<span class="math inline">)(.*?)</span>([).,;:]*)')


def page(source: str, results: Path) -> str:
    """The HTML of `source`, with the images that it names under `results` embedded."""
    markdown = _markdown()
    tokens = markdown.parse(source)
    for token in tokens:
        for child in token.children or ():
            if child.type == "image":
                child.attrs["src"] = _embedded(results / str(child.attrs["src"]), "image/png")
            elif child.type == "text":
                child.content = _SPACED_SIGN.sub("\xa0\\1\xa0", child.content)
    body = markdown.renderer.render(tokens, markdown.options, {})
    pages = Environment(
        loader=FileSystemLoader(TEMPLATES), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("page.html").render(
        body=Markup(_PUNCTUATED_FORMULA.sub(r"\2\1\3\4</span>", body)),
        contents=_contents(markdown, tokens),
        font=_embedded(_FONT, "font/woff"),
    )


def _markdown() -> MarkdownIt:
    def typeset(latex: str, options: dict[str, Any]) -> str:
        return mathml(with_numbers(latex), display=options["display_mode"])

    markdown = MarkdownIt("commonmark").enable("table")
    markdown.use(dollarmath_plugin, renderer=typeset, allow_labels=False, double_inline=True)
    # A wide table scrolls by itself, and leaves the page still.
    markdown.add_render_rule("table_open", lambda *_: '<div class="scroll"><table>\n')
    markdown.add_render_rule("table_close", lambda *_: "</table></div>\n")
    return markdown


def _contents(markdown: MarkdownIt, tokens: Sequence[Token]) -> list[dict[str, str]]:
    """The headings that start with an anchor: their tag, the anchor's id and their HTML."""
    contents = []
    for heading, inline in pairwise(tokens):
        if heading.type == "heading_open" and inline.content.startswith('<a id="'):
            anchor, title = inline.content.removeprefix('<a id="').split('"></a>', 1)
            title = Markup(markdown.renderInline(title))
            contents.append({"tag": heading.tag, "anchor": anchor, "title": title})
    return contents


def _embedded(path: Path, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"
