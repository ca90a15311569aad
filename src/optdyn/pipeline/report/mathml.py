"""LaTeX as MathML that browsers set as TeX would.

latex2mathml does the conversion. Browsers implement only MathML Core, and space an operator by
its place in a row, so the library's tree needs a few adjustments.
"""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_ORDINARY = set(".|‖/∇∂∞⊤′*…")  # letters to TeX, but spaced as operators by browsers
_CLOSING = set(")]}⟩⌋⌉")
_SCRIPTED = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}
_ACCENTS = {"˙": "˙", "¨": "¨", "^": "ˆ", "~": "˜", "¯": "¯"}
_UNSPACED = {"lspace": "0", "rspace": "0"}
_THIN = "0.167em"


def mathml(latex: str, display: bool) -> str:
    """A <math> element. LaTeX that cannot be set is a ValueError."""
    source = re.sub(r"\\\\\[[^\]]*\]", r"\\\\", latex)
    source = source.replace("{aligned}", "{align*}").replace("{gathered}", "{matrix}")
    source = re.sub(r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}", source)
    source = re.sub(r"\\tag(?=\{)", r"\\qquad\\tag", source)
    try:
        root = convert_to_element(source, display="block" if display else "inline")
    except Exception as error:  # its errors share no base class
        raise ValueError(f"cannot typeset ${latex}$: {type(error).__name__}") from error
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        if element.tag == "mi" and re.match(r"\\[a-zA-Z]", element.text):
            raise ValueError(f"cannot typeset ${latex}$: unknown command {element.text}")
    for element in list(root.iter()):
        _adjust(element)
    del root.attrib["xmlns"]
    return tostring(root, encoding="unicode", method="html")


def _adjust(element: Element) -> None:
    if element.tag == "mo" and element.text in _ORDINARY:
        element.attrib |= _UNSPACED
    elif element.tag == "mi" and re.fullmatch("[Γ-Ω∇]", element.text or ""):
        element.set("mathvariant", "normal")
    elif element.tag == "mover" and element[1].text in _ACCENTS:
        element.set("accent", "true")
        element[1].set("stretchy", "false")
        element[1].text = _ACCENTS[element[1].text]
    elif element.tag in _SCRIPTED:
        _place_scripts(element)
    elif element.tag in ("mrow", "mtd", "mstyle"):
        _space_row(element)


def _place_scripts(element: Element) -> None:
    """Close up scripts, put limits under names, and stop a descender from lowering a subscript."""
    base, *scripts = element
    for script in scripts:
        for operator in script.iter("mo"):
            operator.attrib |= _UNSPACED
    if element.tag == "msub" and (base.text or "").startswith(("lim", "sup", "inf", "min", "max")):
        element.tag, base.tag = "munder", "mo"
        base.set("movablelimits", "true")
    elif base.tag == "mi" and len(base.text or "") == 1:
        element[0] = Element("mpadded", depth="0")
        element[0].append(base)


def _space_row(row: Element) -> None:
    """Close up signs, and part a function's name from its neighbours."""
    if len(row) == 1 and row[0].tag == "mo":  # braces make it ordinary, as in 1{,}000
        row[0].attrib |= _UNSPACED
    for item in row:
        if _is_name(item):
            _base(item).attrib |= _UNSPACED
    for place, (left, right) in reversed(list(enumerate(pairwise(row), start=1))):
        if right.text in ("−", "+", "±") and _expects_operand(left):
            right.set("form", "prefix")
        elif (_is_name(left) and _is_operand(right)) or (
            _is_name(right) and (_is_name(left) or not _expects_operand(left))
        ):
            row.insert(place, Element("mspace", width=_THIN))


def _base(element: Element) -> Element:
    return _base(element[0]) if element.tag in _SCRIPTED else element


def _is_name(element: Element) -> bool:
    return _base(element).tag in ("mi", "mo") and bool(
        re.match("[A-Za-z]{2}", _base(element).text or "")
    )


def _is_operand(element: Element) -> bool:
    return _base(element).tag != "mo" or _base(element).text in _ORDINARY


def _expects_operand(element: Element) -> bool:
    if element.tag == "mspace":
        return True
    return element.tag == "mo" and element.text not in _CLOSING | _ORDINARY
