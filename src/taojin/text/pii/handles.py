"""WeChat and QQ ids. Nothing marks them but the word before."""

import re

from taojin.text.pii.context import CUE_TAIL, is_quantity, word
from taojin.text.pii.numbers import Form, NumberFinder
from taojin.text.pii.shapes import ShapeFinder

_ACCOUNT = r"(?:[账帐賬帳]号|[ _]?id|咨询|联系|客服)?"
_VERSION = re.compile(r"(?:i(?:os|phone|pad)|android|win(?:dows)?|mac(?:os)?|harmonyos|https?)[\d_-]*", re.IGNORECASE)


def _is_wechat_id(match: re.Match[str]) -> bool:
    """A plain word, as in 微信Windows版 or "WeChat payments", counts only when it is set apart."""
    value, cue = match["value"], match.string[match.start() : match.start("value")]
    after = match.string[match.end() : match.end() + 2]
    if _VERSION.fullmatch(value) or re.match(r"[.(]\w|@", after):
        return False
    has_colon = cue.endswith((":", ": "))
    if value.isdigit():  # an old account goes by its QQ number
        return has_colon and not is_quantity(match.string, match.end())
    return any(map(str.isdigit, value)) or (has_colon and not re.match(" [a-z]", after))


WECHAT_IDS = ShapeFinder(
    r"(?:[微薇威v]信|" + word(r"(?:wechat|weixin)|(?:vx|wx)[ :号]") + rf"){_ACCOUNT}{CUE_TAIL}(?:is )?"
    r"(?P<value>[a-z][\w-]{4,26}\w|[1-9]\d{5,9})\b",
    _is_wechat_id,
)

QQ_NUMBERS = NumberFinder(
    r"(?:扣扣|企鹅号|[加+]q|q[群号]|" + word("q ?q") + f")(?:交流)?群?{_ACCOUNT}{CUE_TAIL}",
    Form(r"[1-9]\d{4,10}", needs_cue=True),
)
