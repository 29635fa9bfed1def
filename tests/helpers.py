import json
import random
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "data" / "sample"
CASES = Path(__file__).with_name("cases")


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(jsonl(records), encoding="utf-8")
    return path


def rows(run, output):
    """The corpus or the ledger as dicts, with None where pandas would put NaN."""
    return [row for table in run.tables(output) for row in table.to_pylist()]


def texts(run):
    return {row["id"]: row["text"] for row in rows(run, "corpus")}


def articles():
    lines = (SAMPLE / "articles.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]


def random_han(rng: random.Random, size: int):
    """Text in which no n-gram recurs, and no character has a Traditional twin."""
    return "".join(rng.choices("山水田木火土金石日月星雨雪花草虫牛羊米豆竹江河湖海天地人心手足口耳目", k=size))


def reprints(count, seed=0):
    """Records with exact and near copies, ids that repeat, a recurring footer and a crowd around one template."""
    rng, records = random.Random(seed), []
    sentences = [sentence + "。" for text in articles() for sentence in text.split("。") if 12 < len(sentence) < 70]
    sentences = [sentence.strip() for sentence in sentences if "\n" not in sentence.strip()]
    for number in range(count):
        text = "".join(rng.sample(sentences, 12))
        if number % 7 == 6:
            text = rng.choice(records)["text"] + rng.choice(["", "", "完。"])
        elif number % 10 == 0:
            text = "".join(sentences[:14] + rng.sample(sentences, 3))
        records.append(
            {"id": f"n{number % (count - 20)}", "text": text + "\n本站每周三更新 欢迎常来" * (number % 3 == 0)}
        )
    return records


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def start_clean(source, out, *options, **settings):
    """The command, in a process group of its own."""
    command = [Path(sys.executable).with_name("taojin"), "clean", source, "--out", out, *options]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def stored(run):
    """Every file of a run that does not depend on where it ran, with its bytes."""
    root = run.folder.root
    found = (path for name in ("stages", "corpus", "ledger") for path in (root / name).rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found if path.name != "manifest.json"}
