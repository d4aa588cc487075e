"""HTML and Markdown that Segmentry did not write, made safe for the page. Data in them stays text."""

import html
import re
from collections.abc import Mapping

import nh3
from markdown_it import MarkdownIt

# A Styler writes data into its cells as it is. So a cell ends only where nothing but the table's own tags leads
# to the next cell or to the end: a closing tag within the data is text like the rest.
_CELL_START = r'<t[dh] (?:id="T_[^"]*" )?class="(?:data|row_heading|col_heading|index_name|blank)[^<>]*>'
_CELL_END = rf"</t[dh]>\n(?=(?:\s|</?t(?:r|head|body)>)*(?:{_CELL_START}|</table>\s*\Z))"
_STYLER_CELL = re.compile(f"({_CELL_START})(.*?)({_CELL_END})", re.DOTALL)
_STYLER_SHEET = re.compile(r'\A<style type="text/css">(.*?)</style>', re.DOTALL)
# Colours, fonts and bars for the Styler's own cells, and nothing that could name an address.
_STYLER_CSS = re.compile(r"^#T_[\w\s#,.:>()-]*\{[\w\s#,.:;%()!'\"-]*\}", re.MULTILINE)
_LOADS = re.compile(r"(url|src|image|image-set)\(", re.IGNORECASE)
_INLINE_CSS = {"color", "background-color", "font-weight", "font-style", "text-align"}


def cleaned_html(text: str) -> str:
    sheet = _STYLER_SHEET.match(text)
    styles = [style for style in _STYLER_CSS.findall(sheet[1]) if not _LOADS.search(style)] if sheet else []
    text = _STYLER_CELL.sub(lambda cell: cell[1] + html.escape(html.unescape(cell[2])) + cell[3], text)
    cleaned = nh3.clean(
        text,
        attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"id", "class", "style"}},
        attribute_filter=_without_requests,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties=_INLINE_CSS,
    )
    return f"<style>{''.join(styles)}</style>{cleaned}" if styles else cleaned


def _without_requests(tag: str, attribute: str, value: str) -> str | None:
    embedded = value.lstrip().lower().startswith("data:")
    return None if (attribute == "src" and not embedded) or (attribute == "href" and embedded) else value


def markdown_html(text: str, attachments: Mapping[str, Mapping[str, str]]) -> str:
    """HTML within it is shown as text. `attachments` are the images that were pasted into a cell."""
    for name, image in attachments.items():
        for kind, encoded in image.items():
            text = text.replace(f"(attachment:{name})", f"(data:{kind};base64,{''.join(encoded.split())})")
    return cleaned_html(MarkdownIt("js-default").render(text))
