"""The LaTeX of the report's source: numbers inside it, and the form that GitHub sets."""

import re
from textwrap import indent

from optdyn.pipeline.report.text import DIGITS, SUPERSCRIPTS

_MATHS = re.compile(
    r"""
      \\. | (?P<ticks>`+) .+? (?P=ticks)                 # escapes and code are passed over
    | (?P<margin>^[ ]*)? \$\$ (?P<display>.+?) \$\$
    | \$ (?P<inline> (?: \\. | (?!\n\n)[^$\\] )+ ) \$
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


def with_numbers(latex: str) -> str:
    r"""Turn what `num` and `percent` printed inside a formula into LaTeX.

    >>> print(with_numbers("−2 × 10⁻⁸ < 5% < 1,000"))
    -2 \times 10^{-8} < 5\% < 1{,}000
    """
    lower = str.maketrans(SUPERSCRIPTS, DIGITS)
    latex = re.sub(f"[{SUPERSCRIPTS}]+", lambda power: f"^{{{power[0].translate(lower)}}}", latex)
    latex = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "{,}", latex)
    return re.sub(r"(?<=\d)%", r"\\%", latex).replace("−", "-").replace(" × ", r" \times ")


def for_github(markdown: str) -> str:
    """Fence each formula as code, or GitHub reads its stars and backslashes as Markdown."""
    return _MATHS.sub(_fenced, markdown)


def _fenced(match: re.Match[str]) -> str:
    if not (latex := match["display"] or match["inline"]):
        return match[0]
    latex = " ".join(with_numbers(latex).split())
    # GitHub refuses \operatorname, and takes < for the start of a tag.
    latex = re.sub(r"\\operatorname\*?(\{[^}]*\})", r"\\mathop{\\mathrm\1}", latex)
    latex = re.sub("> ?", r"\\gt ", re.sub("< ?", r"\\lt ", latex))
    if match["margin"] is None:
        return f"$`{latex}`$"
    return indent(f"```math\n{latex}\n```", match["margin"])
