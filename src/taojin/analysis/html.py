"""HTML for notebooks and the report, from one set of macros."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from taojin.analysis.wording import say
from taojin.hashing import hash_file, hash_values
from taojin.paths import user_cache
from taojin.text.excerpt import excerpt_html


@cache
def environment() -> jinja2.Environment:
    # jinja notices an edit to a template, but not one to these options.
    compiled = user_cache() / f"templates-{hash_values(hash_file(Path(__file__)), jinja2.__version__)}"
    compiled.mkdir(parents=True, exist_ok=True)
    pages = jinja2.Environment(
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled)),
        loader=jinja2.PackageLoader("taojin.analysis"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals["say"] = say
    pages.filters["excerpt"] = lambda *arguments: Markup(excerpt_html(*arguments))
    pages.filters["number"] = lambda value: f"{value:,.0f}" if value == int(value) else f"{value:.3g}"
    pages.filters["percent"] = _percent
    return pages


def _percent(part: float, whole: float) -> str:
    share = part / whole if whole else 0
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


class Html:
    """One macro of a template, to be shown in a notebook."""

    def __init__(self, macro: str, *arguments: Any, template: str = "parts.html") -> None:
        self._name = macro
        self._body = getattr(environment().get_template(template).module, macro)(*arguments)

    def __repr__(self) -> str:
        return f"<{self._name}>"

    def _repr_html_(self) -> str:
        style = environment().get_template("parts.css").render()
        return f'<style>{style}</style><div class="taojin">{self._body}</div>'
