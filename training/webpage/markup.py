"""Fill the templates of markup.toml with training text."""

import re
import tomllib
import zlib
from html import escape
from pathlib import Path
from random import Random

MARKUP = tomllib.loads(Path(__file__).with_name("markup.toml").read_text("utf-8"))


class Writer:
    """Writes parts of one page. A part with main text comes with that text."""

    def __init__(self, random: Random, sentences: list[str]) -> None:
        self.random, self.sentences = random, sentences

    def paragraph(self, most: int = 3) -> str:
        return "".join(self.random.choices(self.sentences, k=self.random.randint(1, most)))

    def line(self) -> str:
        """Chinese replies are often a few words, with no full stop."""
        return self.paragraph()[: self.random.choice([5, 8, 12, 18, 25, 50, 200])]

    def title(self) -> str:
        sentence = self.random.choice(self.sentences)
        return sentence[: self.random.randint(12, 28) * (3 if sentence.isascii() else 1)].rstrip("。. ")

    def _fill(self, template: str, **fields: object) -> str:
        number = self.random.randint
        usual = {
            "user": escape(self.title()[: number(2, 6)]),
            "motto": escape(self.title()[: number(4, 16)]),
            "title": escape(self.title()),
            "other": escape(self.title()),
            "n": number(1, 9999),
            "date": f"20{number(10, 24)}-{number(1, 12)}-{number(1, 28)} {number(1, 23)}:05",
        }
        return template.format_map(usual | fields)

    def _rename(self, markup: str) -> str:
        """Many sites have generated names, which say nothing."""
        if self.random.random() > 0.3:
            return markup
        return re.sub(r'(class|id)="([^"]*)"', lambda name: f'{name[1]}="x{zlib.crc32(name[2].encode())}"', markup)

    def items(self, kind: str) -> str:
        """A list of `feeds` or `comments`."""
        (wrapper, item), most = self.random.choice(MARKUP[kind]), self.random.choice([1, 2, 4, 8])
        texts = [escape(self.paragraph(most)) for _ in range(self.random.choice([3, 5, 8, 12, 20]))]
        items = "".join(self._fill(item, text=text) for text in texts)
        return self._rename(wrapper.format(items=items, label=escape(self.title()[:6])))

    def article(self, title: str, lines: list[str]) -> str:
        frame, paragraph = self.random.choice(MARKUP["articles"])
        text = "".join(paragraph.format(escape(line)) for line in lines)
        return self._rename(self._fill(frame, title=escape(title), text=text))

    def thread(self) -> tuple[str, str]:
        """No training set has Chinese forums."""
        random = self.random
        layout, posts, gold = random.choice(MARKUP["layouts"]), [], []
        for floor in range(1, random.choice([2, 2, 3, 5, 8, 11, 11, 21])):
            lines = [self.line() for _ in range(random.choice([1, 1, 2, 4, 12] if floor == 1 else [1, 1, 1, 2, 3]))]
            gold += lines
            safe = list(map(escape, lines))
            text = "<br>".join(safe) if layout["breaks"] else "".join(f"<p>{line}</p>" for line in safe)
            signature = layout["signature"].format(escape(self.title())) * (random.random() < 0.3)
            template = layout.get("opening", layout["post"]) if floor == 1 else layout["post"]
            posts.append(self._fill(template, text=text, floor=floor, signature=signature))
        opening = posts.pop(0) if "opening" in layout else ""
        return self._rename(layout["thread"].format(opening=opening, posts="".join(posts))), "\n".join(gold)
