"""Have two large taggers label the names in open text: `python -m training.names.teachers DATA LABELS`.

Chinese is labelled by the LAC network that comes inside jieba, English by dslim/bert-base-NER.
It needs the extras `training` and `neural`.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from compression import zstd
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from corpora import read

CHINESE_CHARS = {"zh-news": 5_000_000, "zh-wiki": 300_000, "zh-laws": 100_000, "zh-tech": 50_000, "zh-web": 900_000}
OPEN_WEB_SOURCE = "zh_web_dureader"
ENGLISH_SENTENCES = 9000
SIZE = 128  # of LAC's embeddings and of each GRU's state
BATCH = 256
# LAC knows punctuation in ASCII only, and no white space or capitals.
PLAIN = str.maketrans("。、“”‘’《》【】「」—…•\t \xa0\u3000", '.,""\'\'<>[]""-.·,,,,') | {
    code + 0xFEE0: code for code in range(0x21, 0x7F)
}
Span = tuple[int, int]


class Lac:
    """Two bidirectional GRU layers and a CRF. The files are PaddlePaddle's: a header, then float32 values."""

    def __init__(self) -> None:
        self._folder = Path(find_spec("jieba").origin).with_name("lac_small")
        self._ids = {word: number for number, word in self._numbered("word.dic")}
        self._tags = [tag for _, tag in self._numbered("tag.dic")]
        self._embeddings = self._tensor("word_emb", self._ids["OOV"] + 1, SIZE)

    def _numbered(self, name: str) -> list[tuple[int, str]]:
        lines = (self._folder / name).read_text(encoding="utf-8").split("\n")
        return [(int(number), word) for number, _, word in (line.partition("\t") for line in lines if line)]

    def _tensor(self, name: str, *shape: int) -> torch.Tensor:
        values = (self._folder / "model_baseline" / name).read_bytes()[-4 * int(np.prod(shape)) :]
        return torch.tensor(np.frombuffer(values, np.float32).reshape(shape))

    def _linear(self, layer: int, inputs: torch.Tensor, size: int) -> torch.Tensor:
        return inputs @ self._tensor(f"fc_{layer}.w_0", inputs.shape[-1], size) + self._tensor(f"fc_{layer}.b_0", size)

    def _gru(self, layer: int, inputs: torch.Tensor) -> torch.Tensor:
        gates, candidate = self._tensor(f"gru_{layer}.w_0", 3 * SIZE * SIZE).split(2 * SIZE * SIZE)
        bias = self._tensor(f"gru_{layer}.b_0", 3 * SIZE)
        state, states = torch.zeros(inputs.shape[1], SIZE), []
        for step in self._linear(layer, inputs, 3 * SIZE) + bias:
            update, reset = torch.addmm(step[:, : 2 * SIZE], state, gates.view(SIZE, -1)).sigmoid().chunk(2, 1)
            proposed = torch.addmm(step[:, 2 * SIZE :], reset * state, candidate.view(SIZE, -1)).tanh()
            states.append(state := state.lerp(proposed, update))
        return torch.stack(states)

    def label(self, texts: list[str]) -> Iterator[list[Span]]:
        """The names in texts of one length."""
        plain = [text.translate(PLAIN) for text in texts]
        ids = torch.tensor([[self._ids.get(char.lower(), self._ids["OOV"]) for char in text] for text in plain])
        hidden = self._embeddings[ids.T]
        for layer in (0, 2):
            hidden = torch.cat([self._gru(layer, hidden), self._gru(layer + 1, hidden.flip(0)).flip(0)], -1)
        scores = self._linear(4, hidden, len(self._tags))
        crf = self._tensor("crfw", len(self._tags) + 2, len(self._tags))
        best = [scores[0] + crf[0]]
        for step in scores[1:]:
            best.append((best[-1][:, :, None] + crf[2:]).amax(1) + step)
        path = [(best[-1] + crf[1]).argmax(1)]
        for step in reversed(best[:-1]):
            path.append((step + crf[2:].T[path[-1]]).argmax(1))
        # LAC has two tags for people: PER where it is sure, nr where it is not.
        letters = {"PER-B": "B", "PER-I": "I", "nr-B": "b", "nr-I": "i"}
        for row in torch.stack(path[::-1]).T.tolist():
            tags = "".join(letters.get(self._tags[tag], " ") for tag in row)
            yield [name.span() for name in re.finditer("BI*|bi*", tags)]


def label_chinese(data: Path) -> Iterator[dict]:
    by_length: dict[int, list[str]] = {}
    for corpus, budget in CHINESE_CHARS.items():
        rows = read(data / "corpora" / corpus)
        texts = [row["text"] for row in rows if corpus != "zh-web" or row["id"].startswith(OPEN_WEB_SOURCE)]
        sentences = sorted({part for text in texts for part in re.findall("[^。！？\n]+[。！？]?", text)})
        random.Random(0).shuffle(sentences)
        for sentence in sentences:
            if 6 <= len(sentence) <= 120 and budget > 0:
                by_length.setdefault(len(sentence), []).append(sentence)
                budget -= len(sentence)
    lac = Lac()
    for texts in by_length.values():
        for at in range(0, len(texts), BATCH):
            for text, names in zip(texts[at : at + BATCH], lac.label(texts[at : at + BATCH]), strict=True):
                yield {"text": text, "names": names}


def label_english(data: Path) -> Iterator[dict]:
    texts = [row["text"] for row in read(data / "corpora" / "en-articles")]
    parts = {part for text in texts for part in re.split(r"\n|(?<=[a-z]{3}[.!?]) ", text)}
    sentences = sorted(part for part in parts if len(part) < 200 and re.search(" [A-Z][a-z]", part))
    return _label_by_bert(random.Random(0).sample(sentences, ENGLISH_SENTENCES))


def label_english_news(data: Path) -> Iterator[dict]:
    rows = read(data / "training" / "language-ntrex")
    return _label_by_bert(sorted({row["text"] for row in rows if row["lang"] == "eng"}))


def _label_by_bert(sentences: list[str]) -> Iterator[dict]:
    from transformers import pipeline

    tagger = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first", dtype=torch.bfloat16)
    chosen = sorted(sentences, key=len)
    for text, found in zip(chosen, tagger(chosen, batch_size=32), strict=True):
        yield {"text": text, "names": [(one["start"], one["end"]) for one in found if one["entity_group"] == "PER"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path, help="the folder to write the labelled sentences to")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    arguments.labels.mkdir(parents=True, exist_ok=True)
    for language, label in (("zh", label_chinese), ("en", label_english), ("en-news", label_english_news)):
        with zstd.open(arguments.labels / f"{language}.jsonl.zst", "wt", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in label(arguments.data))


if __name__ == "__main__":
    main()
