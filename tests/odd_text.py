"""Seeded texts made of the pieces that kernels treat specially, in orders that no writer would choose."""

import random

import numpy as np
import pyarrow as pa

from taojin.store.documents import SEGMENTS
from taojin.text.content.types import CONTENT_TYPES

BREAKS = ["\n", "\n", "\n\n", "\r\n", "\r", "\v", "\x85", "\u2028", " ", " ", " ", "   ", "\t", "\u3000", "\xa0"]
UNSEEN = ["\0", "\x1b[0m", "\x7f", "\xad", "\u200b", "\u200d", "\u202e", "\ufeff", "\ufdd0", "\U0010fffe", "\U0010ffff"]
ODD = [*"\u0301\u0344\u0f73ﬁﷺ㌖½İßǅſ\u212a\U0001df25Ａ１．！＠𠀀🙂\U000e0067\ufffdกяע가の〇", "e\u0301", "👩\u200d🔬"]
SIGNS = [*".,:;!?#$`~'\"()[]{}<>&\\/|*-+=_@%。，：；？、“”…—（）【】", "...", "```", '"""', "/*", "*/", "$$", "-\n"]
WORDS = "a I x q v the of aa book zzz WORD Street def import www com rivers riverbank internationalisation".split()
HAN = "金 的 了 之 嘅 號 号 路 京 第 条 一 淘尽黄沙始见金 微信 首页 分享 赌场 加我 张明说 锟斤拷 烫烫烫 浣犲ソ".split()
CODED = r"0 7 12 1987 13800000000 8.8.8.8 a@b.cn [at] qq \n \u4e00 \ud83d \x41 \"".split()
MARKUP = "<p> </p> <br> <!-- &amp; &#0; Ã© ÄãºÃ".split()
GROUPS = [BREAKS, UNSEEN, ODD, SIGNS, WORDS, HAN, CODED + MARKUP]


def odd_text(rng: random.Random) -> str:
    """Each text draws on only a few pieces, so that they meet again and again, or on spaced words and a few."""
    pieces = [rng.choice(rng.choice(GROUPS)) for _ in range(rng.choice([1, 2, 3, 6, 30]))]
    pieces += [f"{word} " for word in WORDS] * (rng.random() < 0.4)
    repeats = [1] * 20 + [2, 3, 70]
    text = "".join(rng.choice(pieces) * rng.choice(repeats) for _ in range(rng.choice([0, 1, 2, 3, 8, 30, 150])))
    if rng.random() < 0.2:  # wrapped at a fixed width
        return rng.choice(["\n", "-\n"]).join(text[at : at + 50] for at in range(0, len(text), 50))
    return text


def odd_documents(seed: int, count: int) -> pa.Table:
    """Documents and dialogues, with a language and a content type that need not fit."""
    rng = random.Random(seed)
    roles = [["text"] if rng.random() < 0.8 else rng.choices(["system", "prompt", "reply"], k=3) for _ in range(count)]
    return documents_of([[odd_text(rng) for _ in each] for each in roles], roles, rng)


def documents_of(segments: list[list[str]], roles: list[list[str]], rng: random.Random) -> pa.Table:
    count = len(segments)
    columns = {
        "id": np.arange(count).astype(str),
        "segments": pa.array(segments, SEGMENTS),
        "names": roles,
        "roles": roles,
        "fixed_type": pa.nulls(count, pa.string()),
        "language": rng.choices(["zh", "en", "und"], k=count),
        "content_type": rng.choices([*CONTENT_TYPES, "prose", "prose", "prose"], k=count),
    }
    return pa.table(columns)
