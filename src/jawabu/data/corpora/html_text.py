"""The visible text of an HTML page, with a line for each paragraph or table row."""

import re
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_HTML_DEPTH

_UNSEEN = {"script", "style", "noscript", "nav", "select", "iframe", "noembed", "noframes", "title", "rp"}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "button", "caption", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr"),
    *("legend", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
# By HTML's rules, XHTML's <script/> and a <title> in Markdown's prose would each take in the rest of the page.
_SELF_CLOSED = re.compile(r"""(?<!["'])<([\w:-]++)([^<>]*["'\s])?/>""")  # after a quote, it is a script's string
_MUST_CLOSE = re.compile(r"(?i)<(/?)(?=(title|template|select|nav|iframe|textarea|plaintext|xmp)[\s>])")
# The start or end tag of any element but those that need no end tag.
_NESTING = re.compile(r"(?i)<(/?)(?!(?:a|p|li|d[dt]|t[dhr]|option|[bh]r|wbr|img|input|link|meta|col|area)\b)\w++[\s>]")
_SPACE = re.compile(r"[ \t\r\n\f]+")
_CELL_GAP = re.compile(r" *\t[ \t]*")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)


class Page(NamedTuple):
    title: str
    heading: str
    """The text of the first <h1>."""
    text: str
    url: str


def read_page(path: Path, html: str) -> Page:
    html = _with_unclosed_as_text(_SELF_CLOSED.sub(r"<\1\2></\1>", html))
    if max(accumulate(-1 if slash else 1 for slash in _NESTING.findall(html)), default=0) > MAX_HTML_DEPTH:
        raise DataError.at(path, f"over {MAX_HTML_DEPTH:,} of its elements are open at once", "Close or remove them.")
    tree = LexborHTMLParser(html)
    tree.strip_tags(["svg"])  # a picture has a <title> of its own
    title, heading = (node.text().strip() if (node := tree.css_first(tag)) else "" for tag in ("title", "h1"))
    link = tree.css_first("link[rel=canonical]")
    lines = (_CELL_GAP.sub("\t", line).strip() for line in _text(tree.body).split("\n"))
    return Page(title, heading, "\n".join(filter(None, lines)), link.attrs.sget("href") if link else "")


def _with_unclosed_as_text(html: str) -> str:
    last_end = {tag[2].lower(): tag.start() for tag in _MUST_CLOSE.finditer(html) if tag[1]}
    return _MUST_CLOSE.sub(lambda tag: tag[0] if tag.start() <= last_end.get(tag[2].lower(), -1) else "&lt;", html)


def _text(body: LexborNode | None) -> str:
    """Return the text, with line breaks around blocks and tabs around cells. Old pages nest too deep for recursion."""
    pieces = ["\n"]
    waiting: list[tuple[LexborNode | str, set[str | None]]] = [(body or "", set())]
    while waiting:
        node, inside = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_element_node and _is_seen(node):
            gap, inside = _gap(node.tag, inside), inside | {node.tag}
            parts: list[LexborNode | str] = [gap, *node.iter(include_text=True), gap]
            waiting += [(part, inside) for part in reversed(parts) if part]
        elif text := node.text_content:  # which only a text node has
            if "pre" not in inside:
                text = _SPACE.sub(" ", text).removeprefix(" " if pieces[-1].endswith(" ") else "")
            if text:
                pieces.append(text)
    return "".join(pieces)


def _is_seen(element: LexborNode) -> bool:
    if element.tag == "body":  # a page that hides its whole body shows it by a script
        return True
    attribute = element.attrs.sget
    is_hidden = attribute("hidden", "until-found") != "until-found"  # that value is a folded section
    is_menu = attribute("role") == "navigation"
    return not (element.tag in _UNSEEN or is_hidden or is_menu or _NOT_DISPLAYED.search(attribute("style")))


def _gap(tag: str | None, inside: set[str | None]) -> str:
    if tag == "p" and inside & {"td", "th"}:  # Word puts a paragraph in every cell, and a row should still be one line
        return " "
    return "\t" if tag in ("td", "th") else "\n" if tag in _BLOCKS else ""
