"""Replace a web page by its main text."""

from typing import Any

from taojin.stages.reading.dialogues import canonical
from taojin.stages.reading.params import HtmlParams


def main_text(html: str, fields: dict[str, Any], params: HtmlParams) -> str:
    """The page's title and URL are added to `fields`, unless the record has its own."""
    from taojin.text.webpage.extract import extract
    from taojin.text.webpage.trafilatura import extract_with_trafilatura

    page = (extract if params.extractor == "taojin" else extract_with_trafilatura)(html, params.keep_code)
    own = set(map(canonical, fields))
    fields.update({name: value for name, value in (("title", page.title), ("url", page.url)) if name not in own})
    return page.text
