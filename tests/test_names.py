"""Names are masked on request, by the shipped tagger or by a Hugging Face model."""

import itertools
import re

import numpy as np
import pyarrow as pa
import pytest
from helpers import rows
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.errors import TaojinError
from taojin.text import names
from taojin.text.names import sentences
from taojin.text.names.tagger import OUTSIDE, TAGS, best_tags

MARKED = re.compile("⟦(.*?)⟧")
CASES = [
    "镇长⟦周建华⟧说，渡船由⟦林晓梅⟧、⟦赵国强⟧两人看管。",
    "記者⟦陳志遠⟧採訪了⟦張⟧先生。",
    "工程师⟦彼得·施密特⟧表示，新桥明年通车。",
    "The ferry was run by ⟦Margaret Olsen⟧ and Mr. ⟦Peterson⟧ in Oslo.",
    "黄河两岸的高粱熟了，马路上一片金黄。",
    "Write to <EMAIL> or <ADDRESS> in May.",
]
TEXTS = st.lists(st.sampled_from([*MARKED.sub(r"\1", "|".join(CASES)).split("|"), *" \n，a1😀", "文" * 300])).map(
    "".join
)


@pytest.mark.parametrize("case", CASES)
def test_names_are_masked_exactly(case):
    assert names.mask(MARKED.sub(r"\1", case)) == MARKED.sub("<NAME>", case)


@given(st.lists(TEXTS | st.none(), max_size=4))
def test_a_text_is_tagged_alike_in_any_company(texts):
    masked, counts = names.mask_all(pa.array(texts, pa.string()))
    assert masked.to_pylist() == [text and names.mask(text) for text in texts]
    assert counts[:, 0].tolist() == [(text or "").count("<NAME>") for text in masked.to_pylist()]


@given(st.text(" \n，。ab1金A", max_size=30))
def test_tokens_are_words_numbers_and_single_characters(text):
    data, room, at, found = np.frombuffer(text.encode(), np.uint8), sentences.new_sentence.py_func(), 0, []
    while at < len(data):
        size, at = sentences.read_sentence(data, at, len(data), *sentences.tables(), room)
        slots = range(sentences.MARGIN, sentences.MARGIN + size)
        found += [bytes(data[room.starts[slot] : room.ends[slot]]).decode() for slot in slots]
    assert [token for token in found if token.strip(" ")] == re.findall("[abA]+|1+|[^ ]", text)


@given(st.integers(1, 4), st.integers(0, 1000))
def test_viterbi_finds_the_best_path(size, seed):
    rng = np.random.default_rng(seed)
    scores, transitions, tags = rng.normal(size=(size, TAGS)), rng.normal(size=(TAGS, TAGS)), np.zeros(size, np.int64)

    def total(path):
        return scores[range(size), path].sum() + transitions[[OUTSIDE, *path], [*path, OUTSIDE]].sum()

    best_tags(scores.copy(), size, transitions, np.zeros((size, TAGS), np.int64), tags)
    assert tuple(tags) == max(itertools.product(range(TAGS), repeat=size), key=total)


def test_the_stage_masks_names_in_text_and_fields_only_on_request():
    records = [{"id": "周建华", "text": "镇长周建华说，渡船停航了。", "author": "林晓梅"}]
    assert rows(taojin.clean(records, only="safety"), "corpus") == records
    run = taojin.clean(records, only="safety", params={"safety.pii.names": True})
    assert rows(run, "corpus") == [{"id": "周建华", "text": "镇长<NAME>说，渡船停航了。", "author": "<NAME>"}]
    assert rows(run, "ledger")[0]["masked_name"] == 2


def test_a_hugging_face_model_in_a_folder_takes_the_place_of_the_tagger(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##n", "an", "金"]
    config = transformers.BertConfig(
        vocab_size=8, hidden_size=2, num_hidden_layers=0, num_attention_heads=1, id2label={0: "O", 1: "I-PER"}
    )
    model = transformers.BertForTokenClassification(config)
    with torch.no_grad():  # "an" and 金 are people, wherever they stand
        model.bert.embeddings.word_embeddings.weight.copy_(torch.tensor([[9.0, 0]] * 6 + [[0, 9.0]] * 2))
        model.classifier.weight.copy_(torch.eye(2))
    model.save_pretrained(tmp_path / "model")
    transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(tmp_path / "model")
    text = "问Ann和金金，<IP>。" * 60
    params = {"safety.pii.names": True, "safety.pii.names_model": str(tmp_path / "model")}
    assert (
        rows(taojin.clean([text], only="safety", params=params), "corpus")[0]["text"] == "问<NAME>和<NAME>，<IP>。" * 60
    )
    with pytest.raises(TaojinError, match="Cannot load"):
        names.mask("Ann", str(tmp_path))
