import json
import random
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
