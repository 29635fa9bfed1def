"""What each HTML tag means for cutting a page into blocks."""

# Tags that the extractor does not tell apart share a number. The order is part of the trained model.
_KINDS = (
    "",  # any other inline or unknown element, and comments
    "#text",
    "a button label",
    "b strong",
    "i em small cite time",
    "img picture",
    "input",
    "br hr",
    "div center body address hgroup details summary dialog legend",
    "p",
    "h1",
    "h2",
    "h3 h4 h5 h6",
    "li",
    "dt dd",
    "ul ol dl dir",
    "td th",
    "tr",
    "table",
    "caption thead tbody tfoot",
    "pre xmp listing plaintext",
    "blockquote",
    "figure figcaption",
    "section",
    "article",
    "main",
    "header",
    "footer",
    "nav menu",
    "aside",
    "form fieldset",
    "noscript",
)
TAG_COUNT = len(_KINDS)
TAGS = {tag: number for number, tags in enumerate(_KINDS) for tag in tags.split()}

TEXT, LINK, STRONG, FAINT, IMAGE, INPUT = (TAGS[tag] for tag in ("#text", "a", "b", "i", "img", "input"))
BREAK, HEADLINE, SUBHEADING, CELL, ROW = (TAGS[tag] for tag in ("br", "h1", "h3", "td", "tr"))
TABLE, PREFORMATTED = TAGS["table"], TAGS["pre"]
FIRST_BLOCK = BREAK  # every tag from here on starts a new line

VOID = "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr".split()

# Their content is never text for a reader. `rt` and `rp` are pronunciation notes, which would split a word.
NOT_TEXT = (
    "script style template svg canvas iframe noframes noembed audio video select datalist textarea title rt rp "
    "annotation annotation-xml"
).split()
