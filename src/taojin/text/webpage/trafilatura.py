"""trafilatura behind the same interface, for comparison and for those who prefer it."""

from taojin.errors import missing_extra
from taojin.text.webpage.document import find_title, find_url, parse_page
from taojin.text.webpage.extract import Page


def extract_with_trafilatura(html: str, keep_code: bool = True) -> Page:
    """trafilatura's default mode. The title and address are read as `extract` reads them."""
    try:
        import trafilatura
    except ImportError as error:
        raise missing_extra("trafilatura", "trafilatura") from error
    # lxml refuses lone surrogates and NULs.
    html = html.encode("utf-8", "replace").decode().replace("\0", "")
    document = parse_page(html)
    title, url = find_title(document), find_url(document)
    if not keep_code:  # removed beforehand, because trafilatura's fallbacks ignore its own pruning option
        html = document.remove("pre").html
    return Page(trafilatura.extract(html) or "", title, url)
