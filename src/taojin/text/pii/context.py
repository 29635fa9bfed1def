"""What the text on either side says about a number. All patterns read folded text."""

import re

type Span = tuple[int, int]

_LOOK = 64  # less than the first pass's REACH, so that a window shows all that a rule reads

# What may stand between a cue and its number: 电话号码为：, "phone": ", Tel. No.
CUE_TAIL = r"""(?:[号號][码碼]?|[ _]?(?:number|num|no)|[为為是]|\([^\d()<>]{1,6}\)|[\s:;=.,#*"'“(\[\]【】-]){0,7}"""


def pattern(source: str) -> re.Pattern[str]:
    """ASCII classes, because Unicode's find no word boundary between a Han character and a digit."""
    return re.compile(source, re.ASCII | re.IGNORECASE)


def ending(source: str) -> re.Pattern[str]:
    """A pattern for `precedes`."""
    return pattern(rf"(?:{source})\Z")


def word(alternatives: str) -> str:
    """One of these, but not as the end of a longer word: tel, not hotel."""
    return rf"(?:^|[^a-z])(?:{alternatives})"


def precedes(before: re.Pattern[str], text: str, at: int, look: int = _LOOK) -> bool:
    return before.search(text, max(0, at - look), at) is not None


_OTHER_LABEL = ending(
    r"(?:[单單编編书書刊批货貨证證利学學水列][号號]|[编編代条條][码碼]|uid|订单|訂單|时间戳|時間戳|[金总總余餘][额額]|"
    + word("isbn|issn|doi|order|invoice|tracking|serial|timestamp|seed")
    + f"){CUE_TAIL}"
)
_JOINED_BEFORE = ending(r"[a-z_$¥￥€£]|\d\.|\w-|[ =(]-|^\.|[ =(]\.")
_PATH_BEFORE = ending(r"(?:://|\b10\.\d{4,5}/|[a-z]\.[a-z]{2,4}/|/[\w.-]*[a-z][\w.-]*/)[\w./%~+:()-]*")
_QUANTITY_AFTER = pattern(
    r"\.\d| ?(?:[万亿萬億多余]?(?:[美欧日港]?元(?![旦宵]|先生|女士|小姐|老师|经理)"
    r"|吨|人次|平方|公里|千米|字节)|%|bytes)"
)
_JOINED_AFTER = pattern(
    r"(?!qq|x\d{1,5}\b|ext\b|vx|wx|tel|fax|e-?mail)[a-z_]|-[a-z]|-\d{1,5}-\d{1,5}\b(?![ -]\d)"
    r"|[股倍米]|次(?!日)|个(?!人)|~\d{1,6}\.\d"
)
_FILE_ENDING = pattern(r"\.(?:s?html?|jpe?g|png|gif|pdf|txt|mp[34])")
_CELL_BEFORE = ending(r"(?:^|[\s,])[-+]?\d[\d.]*[ \t]+")
_CELL_AFTER = pattern(r"[ \t]{1,20}[-+]?\d[\d.]{0,20}(?:[\s,]|\Z)")
_MEASUREMENT = pattern(r"\d\.\d|\d{5}")
_ITEM_NUMBER = ending(r"(?:^|[^\w.+-])([1-9]\d?)\.")
_ITEM = pattern(r"(?<![\d.])([1-9]\d?)\.1[3-9]\d{9}(?!\d)")


def has_other_label(text: str, start: int) -> bool:
    """Whether the text calls it something else: an order number, an ISBN, a sum."""
    return precedes(_OTHER_LABEL, text, start, look=24)


def starts_inside(text: str, start: int) -> bool:
    """Whether it continues an identifier, a decimal, a price or the path of a URL."""
    return precedes(_JOINED_BEFORE, text, start, look=2) or (
        text.find("/", max(0, start - _LOOK), start) >= 0 and precedes(_PATH_BEFORE, text, start)
    )


def is_list_item(text: str, start: int) -> bool:
    """Whether what looks like decimals, as in 1.13800000000, is a mobile beside the list's next or last one."""
    if not (own := _ITEM_NUMBER.search(text, max(0, start - 4), start)) or not _ITEM.match(text, own.start(1)):
        return False
    return any(
        abs(int(item[1]) - int(own[1])) == 1 for item in _ITEM.finditer(text, max(0, start - _LOOK), start + _LOOK)
    )


def ends_inside(text: str, start: int, end: int) -> bool:
    """Whether an identifier or a file name goes on after it, or a word that counts. 张三138….txt names a person."""
    return bool(_JOINED_AFTER.match(text, end) or (_FILE_ENDING.match(text, end) and text[start - 1 : start].isascii()))


def is_quantity(text: str, end: int) -> bool:
    """Whether decimals or a unit follow."""
    return _QUANTITY_AFTER.match(text, end) is not None


def in_table(text: str, start: int, end: int, spaced: bool) -> bool:
    """Whether it is part of a row of numbers. One neighbour is enough where its own groups could be cells."""
    before = _CELL_BEFORE.search(text, max(0, start - 32), start)
    after = _CELL_AFTER.match(text, end)
    if spaced:
        return bool(before or after)
    # Between two small integers, such as a row's number and an age, it is more likely in a list of people.
    return bool(before and after and _MEASUREMENT.search(before[0] + after[0]))
