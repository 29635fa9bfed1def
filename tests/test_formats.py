"""Files as people save them."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest
from helpers import articles, jsonl, rows, texts
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import taojin
from taojin.stages.reading import streams
from taojin.stages.reading.files import FORMATS, read_file
from taojin.stages.reading.formats import xml
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.table import build_table
from taojin.text.encoding import decode

EXPECTED = {f"00{i}": f'{text}\n他说, "好; 行" & <完>\t。' for i, text in enumerate(articles()[:6])}
RECORDS = [{"id": key, "text": text} for key, text in EXPECTED.items()]
PAGE = "<html><head><title>渡口</title></head><body><nav><a href='/'>首页</a></nav><p>{}</p></body></html>"


def read(tmp_path, files, **ingest):
    (folder := tmp_path / "in").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return taojin.clean(folder, only="", params={"ingest": ingest}, workers=1)


def fates(run):
    return [(row["source"], row["line"], row["reason"]) for row in rows(run, "ledger")]


def as_csv(table, delimiter=",", header=("id", "text")):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([header, *table])
    return out.getvalue()


def as_xlsx(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    del book["Sheet"]
    book.save(out)
    return out.getvalue()


def as_zip(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def as_tar(name, content):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        (member := tarfile.TarInfo(name)).size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return out.getvalue()


def as_xml(template):
    return "".join(template.format(id=key, text=escape(text), raw=text) for key, text in EXPECTED.items())


def as_warc(*responses):
    writer = WARCWriter(out := io.BytesIO(), gzip=False)
    writer.write_record(writer.create_warcinfo_record("a.warc", {}))
    for n, (status, kind, body) in enumerate(responses):
        http = StatusAndHeaders(status, [("Content-Type", kind)], "HTTP/1.1")
        url, payload = f"https://example.com/{n}", io.BytesIO(body)
        writer.write_record(writer.create_warc_record(url, "response", payload, len(body), http_headers=http))
    return out.getvalue()


CSV = as_csv(EXPECTED.items())
SAVED = {
    "array.json": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "pasted.json": f"// 导出\n```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    "compact.jsonl": json.dumps(RECORDS),
    "printed.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}, indent=2),
    "wrapped-compact.json": json.dumps({"authors": [{"name": "x"}], "data": RECORDS}),
    "a.csv": CSV,
    "pasted.csv": f"```csv\n{CSV}```\n",
    "commented.jsonl": f"// 导出\n{jsonl(RECORDS)}// 完\n",
    "语料 一.CSV": as_csv(EXPECTED.items(), header=("编号", " 正文 ")).encode("gb18030"),
    "title.csv": ("sep=;\r\n内容\r\n导出于, 周一\r\n;\r\n" + as_csv(EXPECTED.items(), ";") + ";\r\n\r\n").encode(
        "utf-8-sig"
    ),
    "excel.tsv": as_csv(EXPECTED.items(), "\t").encode("utf-16"),
    "joined.csv": as_csv([*EXPECTED.items()][:2]) + as_csv([*EXPECTED.items()][2:]),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.csv.xz": lzma.compress(CSV.encode()),
    "a.xlsx": as_xlsx(data=[["语料导出"], [], ["", "ID", "Content"], *(["", *row] for row in EXPECTED.items())]),
    "a.zip": as_zip({"__MACOSX/._a": "x", "语料/a.jsonl.gz": gzip.compress(jsonl(RECORDS).encode())}),
    "a.tar.gz": as_tar("./语料.csv", CSV.encode()),
    "a.xml": "<?xml version='1.0'?><r><b/><s>" + as_xml("<d id={id!r}><text>{text}</text></d>") + "</s></r>",
    "rootless.xml": as_xml("<doc>\n<docno>{id}</docno><content><![CDATA[{raw}]]></content></doc>\n").encode("gbk"),
    "own-text.xml": "<!-- <doc>x</doc> -->" + as_xml("<doc id={id!r}>\n{text}\n</doc>"),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("small_blocks", [False, True])
def test_every_saved_form_gives_the_same_corpus(tmp_path, monkeypatch, name, small_blocks):
    if small_blocks:
        monkeypatch.setattr(streams, "BLOCK_BYTES", 1001)
        monkeypatch.setattr(xml, "_HEAD_BLOCKS", 5)
    run = read(tmp_path, {name: SAVED[name]}, shard_mb=0.001 if small_blocks else 8)
    assert rows(run, "corpus") == RECORDS
    assert run.counts.documents_in == len(RECORDS)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "山里的冬天来得早，十月底就下了第一场雪。"),
        ("big5", "山裡的冬天來得早，十月底就下了第一場雪。"),
        ("shift_jis", "山の冬は早く、十月の末には初雪が降りました。"),
        ("euc_jp", "山の冬は早く、十月の末には初雪が降りました。"),
        ("euc_kr", "산골의 겨울은 일찍 와서 시월 말에 첫눈이 내렸습니다."),
        ("latin-1", "L'hiver arrive tôt à la montagne, et il a déjà neigé près du château."),
        ("utf-8", "山里的冬天来得早，十月底就下了第一场雪。"),
    ],
)
def test_one_bad_byte_garbles_no_other_record(tmp_path, encoding, text):
    lines = [text.encode(encoding)] * 41
    lines[20] += b"\x81"
    found = list(texts(read(tmp_path, {"a.txt": b"\n".join(lines)}, split="line")).values())
    assert found[:20] + found[21:] == [text] * 40


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"])
def test_every_article_is_read_in_each_encoding(encoding):
    records = [json.dumps({"text": text}, ensure_ascii=False) for text in articles()]
    assert [decode(record.encode(encoding)) for record in records] == records


@pytest.mark.parametrize("split", ["file", "line"])
def test_a_named_encoding_settles_a_file_too_damaged_to_tell(tmp_path, split):
    run = read(tmp_path, {"a.txt": "山里".encode("gbk") + b"\xff" + "下雪".encode("gbk")}, split=split, encoding="GBK")
    assert list(texts(run).values()) == ["山里\ufffd下雪"]


@pytest.mark.parametrize("name", ["gbkk", "base64"])
def test_what_is_no_encoding_is_refused(tmp_path, name):
    with pytest.raises(taojin.TaojinError, match=f"ingest.encoding.*{name} is not an encoding"):
        read(tmp_path, {"a.txt": b"a"}, encoding=name)


cells = st.text(st.sampled_from('甲a,;\t"\n 0'), max_size=6)


@settings(max_examples=60)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_csv_round_trip(tmp_path_factory, table, delimiter):
    table = [(f"{text}。", note) for text, note in table]
    run = read(tmp_path_factory.mktemp("csv"), {"a.csv": as_csv(table, delimiter, ("text", "note"))})
    assert [(row["text"], row["note"]) for row in rows(run, "corpus")] == table


@settings(max_examples=60)
@given(st.lists(st.text(st.sampled_from('甲[]{},"\\\n '), max_size=8), min_size=1), st.sampled_from([None, 0, 2]))
def test_json_array_round_trip(tmp_path_factory, values, indent):
    records = [{"id": str(i), "text": f"{value}。", "more": [{"a": value}]} for i, value in enumerate(values)]
    assert (
        rows(read(tmp_path_factory.mktemp("json"), {"a.json": json.dumps(records, indent=indent)}), "corpus") == records
    )


@settings(max_examples=300)
@given(st.sampled_from(list(SAVED)), st.integers(0, 10**6), st.integers(0, 10**6), st.binary(max_size=3))
def test_no_damage_crashes_a_reader(tmp_path_factory, name, start, length, inserted):
    data = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    start %= len(data)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data[:start] + inserted + data[start + length % 3 ** (length % 10) :])
    pieces = list(read_file(name, path, IngestParams()))
    table = build_table(pieces, IngestParams())
    table.validate(full=True)
    assert len(table) or start < 100


def test_broken_quoting_costs_no_other_row(tmp_path):
    run = read(tmp_path, {"a.tsv": 'id\ttext\n1\t"好"，他说\n2\t"没有结尾\n3\t正常\n4\t多\t一格\n5\t"两\n行"\n6\t完\n'})
    assert texts(run) == {"1": '"好"，他说', "2": '"没有结尾', "3": "正常", "5": "两\n行", "6": "完"}
    assert fates(run)[3] == ("a.tsv", 5, "too_many_cells")
    assert fates(run)[5] == ("a.tsv", 8, None)


def test_one_column_is_never_split(tmp_path):
    assert list(texts(read(tmp_path, {"a.csv": 'text\n甲,乙;丙\n"丁,""戊"""\n'})).values()) == ["甲,乙;丙", '丁,"戊"']


def test_a_table_with_no_text_field_lists_its_columns(tmp_path):
    with pytest.raises(taojin.TaojinError, match="Fields: 标题, 详情"):
        read(tmp_path, {"a.csv": "导出\n标题;详情\n甲;乙\n"})


def test_sheets_keep_their_names_rows_and_types(tmp_path):
    day = datetime.date(2020, 1, 2)
    book = as_xlsx(一=[[], ["text", "code", "n", "day"], ["甲", "007", 3, day]], 空=[], 二=[["text", "n"], [42, None]])
    run = read(tmp_path, {"a.xlsx": book})
    assert fates(run) == [("a.xlsx/一", 3, None), ("a.xlsx/二", 2, None)]
    first, second = rows(run, "corpus")
    assert (first["code"], first["n"], first["day"], second["text"], second["n"]) == ("007", 3, day, "42", None)


def test_a_bad_record_in_an_array_or_in_xml_costs_only_itself(tmp_path):
    array = '[\n{"text": "甲"},\n{"text": "乙,\n"n": 1},\n"丙",\n{"text": "丁"},\n]'
    feed = """<rss><channel><description>站</description><item><description>R&D&nbsp;&#30002;&#1;</description></item>
        <item><description>乙</b></description></item><item><dc:by>某</dc:by><description><p>丙</p><p>丁</p></description>
        </item><item><description>cut"""
    run = read(tmp_path, {"a.json": array, "b.xml": feed})
    assert [reason for _, _, reason in fates(run)] == [
        None,
        "invalid_json",
        None,
        None,
        None,
        "invalid_xml",
        None,
        "invalid_xml",
    ]
    assert list(texts(run).values()) == ["甲", "丙", "丁", "R&D&nbsp;甲&#1;", "丙\n丁"]


def test_xml_never_reads_an_entity(tmp_path):
    (secret := tmp_path / "secret").write_text("leaked")
    document = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]><d><text>a &e;</text></d>'
    assert list(texts(read(tmp_path, {"a.xml": document})).values()) == ["a &e;"]


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("file", {"a.md:1": "甲\n乙\n \n丙\n"}),
        ("paragraph", {"a.md:1": "甲\n乙", "a.md:4": "丙"}),
        ("line", {"a.md:1": "甲", "a.md:2": "乙", "a.md:4": "丙"}),
    ],
)
def test_text_files(tmp_path, split, expected):
    assert texts(read(tmp_path, {"a.md": "甲\r\n乙\r\n \r\n丙\r\n".encode("utf-8-sig")}, split=split)) == expected


def test_a_source_file_is_code_and_is_not_repaired(tmp_path):
    (tmp_path / "a.js").write_text(code := 'show("<b>a</b> &amp; \\u4f60\\u597d ＡＢ\xa0") \n\n\n\n\n')
    run = taojin.clean(tmp_path / "a.js", only="normalize,language")
    assert (list(texts(run).values()), rows(run, "ledger")[0]["content_type"]) == ([code], "code")


def test_a_format_can_be_forced_and_a_large_file_is_refused(tmp_path):
    run = read(tmp_path, {"big": "x" * 2000, "wiki_00": "甲"}, format="text", max_record_mb=0.001)
    assert fates(run) == [("big", 1, "too_large"), ("wiki_00", 1, None)]
    assert set(FORMATS) == set(IngestParams.model_json_schema()["properties"]["format"]["anyOf"][0]["enum"])


def test_pages_give_their_main_text_title_and_url(tmp_path):
    text = articles()[0].split("\n")[0]
    records = [{"url": "https://example.com/a", "HTML": PAGE.format(text)}, {"content": PAGE.format(text)}]
    records += [{"text": "已有正文", "html": PAGE}, {"html": "<script>start()</script>"}]
    run = read(tmp_path, {"a.html": PAGE.format(text).encode("gbk"), "b.jsonl": jsonl(records)})
    assert [tuple(row.values())[1:] for row in rows(run, "corpus")] == [
        (text, "渡口", None),
        (text, "渡口", "https://example.com/a"),
        (text, "渡口", None),
        ("已有正文", None, None),
    ]
    assert [rows(run, "ledger")[-1][name] for name in ("status", "reason")] == ["dropped", "no_main_text"]


def test_a_web_archive(tmp_path):
    text = articles()[0].split("\n")[0]
    page = PAGE.format(text).encode("gbk")
    archive = as_warc(
        ("200 OK", "text/html; charset=gb2312", page),
        ("404 Not Found", "text/html", page),
        ("200 OK", "image/png", b"\x89PNG"),
        ("200 OK", "text/plain", text.encode()),
    )
    run = read(tmp_path, {"a.warc.gz": gzip.compress(archive), "cut.warc": archive[:-50]})
    reasons = [None, "http_error", "not_a_page"]
    assert [reason for _, _, reason in fates(run)] == [*reasons, None, *reasons, "damaged_file"]
    assert [(row["text"], row["url"][-2:]) for row in rows(run, "corpus")] == [(text, "/0"), (text, "/3"), (text, "/0")]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.csv.gz", "a.json", "a.txt.gz"])
def test_a_cut_archive_gives_what_it_can(tmp_path, name):
    records = [{"id": str(i), "text": text} for i, text in enumerate(articles())]
    table = as_csv(record.values() for record in records).encode()
    whole = {
        "a.zip": as_zip({"first.txt": "甲", "a.csv": table}),
        "a.tar.gz": as_tar("a.csv", table),
        "a.csv.gz": gzip.compress(table),
        "a.json": json.dumps(records).encode(),
        "a.txt.gz": gzip.compress("\n".join(text.replace("\n", "") for text in articles()).encode()),
    }[name]
    run = read(tmp_path, {name: whole[: len(whole) * 9 // 10]}, split="line")
    assert run.counts.kept > len(records) // 3
    assert run.counts.unreadable["damaged_file"]
    assert {text.replace("\n", "") for text in texts(run).values()} <= {
        "甲",
        *(t.replace("\n", "") for t in articles()),
    }


@pytest.mark.parametrize("damage", ["header", "cut", "checksum"])
def test_a_damaged_tar_does_not_pass_for_a_shorter_one(tmp_path, damage):
    first, second = (gzip.decompress(as_tar(name, b"text"))[:1024] for name in ("a.txt", "b.txt"))
    whole = gzip.compress(first + bytes(20_000))
    damaged = {"header": first + b"x" + second[1:] + bytes(1024), "cut": first, "checksum": whole[:-8] + bytes(8)}
    run = read(tmp_path, {"a.tgz": damaged[damage]})
    assert fates(run) == [("a.tgz/a.txt", 1, None), ("a.tgz", 1, "damaged_file")]


@pytest.mark.parametrize(
    ("header", "reasons"), [(b"WARC-Type", [None, "not_a_page", None]), (b"Content-Length", [None, "damaged_file"])]
)
def test_a_web_archive_with_a_lost_header_says_so(tmp_path, header, reasons):
    before, response, after = as_warc(*[("200 OK", "text/plain", b"text")] * 3).rsplit(b"WARC/1.0", 2)
    archive = b"WARC/1.0".join([before, response.replace(header, b"X", 1), after])
    assert [reason for _, _, reason in fates(read(tmp_path, {"a.warc": archive}))] == reasons


def test_archives_name_their_members_and_refuse_deep_nesting(tmp_path):
    from_windows = as_zip({"X" * 16 + ".txt": "甲", "photo.png": "x"}).replace(
        b"X" * 16, "第一批新闻稿语料".encode("gbk")
    )
    nested = as_zip({"a.txt": "乙"})
    for _ in range(3):
        nested = as_zip({"n.zip": nested})
    assert fates(read(tmp_path, {"a.zip": from_windows, "b.zip": nested})) == [
        ("a.zip/第一批新闻稿语料.txt", 1, None),
        ("a.zip/photo.png", 1, "unknown_format"),
        ("b.zip/n.zip/n.zip/n.zip", 1, "damaged_file"),
    ]


def test_a_page_keeps_its_exponents(tmp_path):
    page = PAGE.format("光在真空中的速度约为每秒3×10<sup>8</sup>米，这是自然界的一个基本常数。")
    assert "3×10⁸米" in texts(read(tmp_path, {"a.html": page}))["a.html:1"]
