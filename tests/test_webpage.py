"""The web page extractor, on pages written for these tests."""

import re
import sys
from html import escape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from turbohtml import Element, Text

from taojin.errors import TaojinError
from taojin.text.webpage.articles import choose_article
from taojin.text.webpage.document import parse_page, visible_body
from taojin.text.webpage.extract import Page, extract
from taojin.text.webpage.forest import Forest, predict
from taojin.text.webpage.outline import read_outline
from taojin.text.webpage.scanner import scan
from taojin.text.webpage.selection import MAX_CLASSIFIED_BLOCKS
from taojin.text.webpage.sums import number_alike
from taojin.text.webpage.tags import TAGS
from taojin.text.webpage.trafilatura import extract_with_trafilatura
from taojin.text.webpage.tree import read_tree, write_markup
from taojin.text.webpage.words import bit, groups_in

CHINESE = [
    "河口镇的老渡口停用十二年后，上周重新开放。镇里用旧船板修好了候船的亭子，又在岸边补种了两百多棵柳树，傍晚来散步的人明显多了。",
    "撑了三十年船的老周说，过去赶集的日子一天要往返四十多趟，大桥通车以后便没有人再坐船。如今每逢周末，他又要从早忙到晚。",
    "镇政府表示，渡船暂不收费，遇到大风或涨水时停航。明年还打算整理沿河的旧仓库，用来陈列居民捐出的船具、照片和账本。",
]
ENGLISH = [
    "The old ferry at Millbrook reopened last week after twelve years. Volunteers rebuilt the shelter from the planks "
    "of a retired boat, and planted two hundred willows along the bank.",
    "The ferryman remembers market days with forty crossings. Nobody needed him once the bridge was built, he says, "
    "but now he works from dawn to dusk on every weekend of the summer.",
    "The council will charge no fare for now, and the boat stays ashore in high water. Next year it hopes to turn "
    "the warehouses into a museum of tools, photographs and ledgers.",
]
POSTS = [
    "阳台上的柠檬树最近一直掉叶子，每周浇两次水，也晒得到太阳，不知道是哪里出了问题，请大家帮忙看看。",
    "多半是水浇多了。先停一个星期，等盆土干透再浇，顺便看看盆底的孔有没有堵住。",
    "我家那棵去年也这样，后来发现叶子背面有红蜘蛛，冲洗几次就好了。",
    "谢谢两位，果然是盆底积水，已经换了土。",
]


def links(labels: str) -> str:
    return "".join(f'<li><a href="/{index}">{label}</a></li>' for index, label in enumerate(labels.split("|")))


def paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{line}</p>" for line in lines)


def chinese_site(main: str, title: str = "老渡口重新开放") -> str:
    feed = "".join(
        f'<li><h3><a href="/{n}">第{n}届丰收节下月开幕</a></h3><p>今年的会场设在粮站旧址，共有{n}0个摊位……</p></li>'
        for n in range(2, 7)
    )
    return f"""<html><head><title>{title}</title></head><body>
    <div class="top"><ul>{links("首页|本地|财经|体育|文化|登录")}</ul></div>
    <div class="wrap">{main}<div class="related"><h2>相关推荐</h2><ul>{feed}</ul></div></div>
    <div class="footer"><ul>{links("关于我们|联系方式")}</ul><p>版权所有 河口日报社 未经许可不得转载</p></div>"""


def english_site(main: str) -> str:
    return f"""<html><head><title>Ferry reopens</title></head><body>
    <div id="cookie-notice"><p>We use cookies to improve your visit. By going on you agree to our policy.</p></div>
    <nav><ul>{links("Home|Local|Business|Sport|Sign in")}</ul></nav><main>{main}</main>
    <aside><h2>Related</h2><ul>{links("Harvest fair opens next month|New bus line to the coast")}</ul></aside>
    <footer><p>© The Millbrook Courier. All rights reserved.</p></footer>"""


def test_an_article_loses_its_site() -> None:
    assert extract(chinese_site(f'<div class="article">{paragraphs(CHINESE)}</div>')).text.split("\n") == CHINESE
    assert extract(english_site(f"<article>{paragraphs(ENGLISH)}</article>")).text.split("\n") == ENGLISH


def test_a_brief_of_one_paragraph_stays() -> None:
    page = chinese_site(f'<h1>老渡口重新开放</h1><div class="content">{paragraphs(CHINESE[:1])}</div>')
    assert extract(page).text.endswith(CHINESE[0])


def test_a_thread_keeps_its_posts() -> None:
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/u">园丁{floor}</a> 发表于 2024-5-{floor}</div>'
        f'<div class="message">{text}</div><div class="actions"><a href="/r">回复</a></div></div>'
        for floor, text in enumerate(POSTS, 1)
    )
    page = chinese_site(f"<h1>柠檬树掉叶子</h1><div>{posts}</div>", "柠檬树掉叶子 - 园艺论坛")
    assert [line for line in extract(page).text.split("\n") if "发表于" not in line] == ["柠檬树掉叶子", *POSTS]


def test_a_brief_outweighs_long_teasers() -> None:
    teasers = "".join(
        f"<li><h4><a>河口镇第{n}届丰收节下月开幕</a></h4><p>{text * 2}</p>" for n, text in enumerate(POSTS * 2)
    )
    page = chinese_site(
        f"<article><h1>老渡口重新开放</h1><div>{paragraphs(CHINESE[:1])}</div></article><ul>{teasers}</ul>"
    )
    assert extract(page).text.removeprefix("老渡口重新开放\n") == CHINESE[0]


@pytest.mark.parametrize("copy", ["<noscript>{}</noscript>", "<div hidden>{}</div>"])
def test_a_hidden_second_copy_goes(copy: str) -> None:
    text = paragraphs(ENGLISH)
    assert extract(english_site(f"<article>{text}{copy.format(text)}</article>")).text.split("\n") == ENGLISH


@pytest.mark.parametrize(
    ("scores", "kept"),
    [([0, 0.9, 0.2, 0.9, 0.1], [1, 2, 3]), ([0, 0.5, 0.5, 0.5, 0.5], []), ([0, 0.9, 0.9, 0.9, 0.2], [1, 2, 3, 4])],
)
def test_a_doubtful_block_needs_sure_ones_beside_it(scores: list[float], kept: list[int]) -> None:
    measures = read_outline(paragraphs(CHINESE[:1] * 5)).measures
    assert np.flatnonzero(choose_article(measures, np.zeros(5, np.int64), -1, np.array(scores))).tolist() == kept


def test_a_post_of_a_few_words_stays() -> None:
    page = chinese_site(
        '<h1>柠檬树掉叶子</h1><div class="bbs-post"><div class="rich-text"><p>照片在附件里</p></div></div>',
        "柠檬树掉叶子 - 园艺论坛",
    )
    assert "照片在附件里" in extract(page).text


def test_lists_tables_and_code_stay_inside_an_article() -> None:
    inner = (
        "<ul><li>Bring a coat</li><li>Keep dogs on a lead</li></ul>"
        "<table><tr><th>Day<th>Crossings<tr><td>Saturday<td>40</table><pre>for day in week:\n    cross(day)</pre>"
    )
    page = english_site(f"<article>{paragraphs(ENGLISH[:2])}{inner}{paragraphs(ENGLISH[2:])}</article>")
    shapes = ["Bring a coat", "Keep dogs on a lead", "Day | Crossings", "Saturday | 40"]
    code = ["```", "for day in week:", "    cross(day)", "```"]
    assert extract(page).text.split("\n") == [*ENGLISH[:2], *shapes, *code, ENGLISH[2]]
    assert extract(page, keep_code=False).text.split("\n") == [*ENGLISH[:2], *shapes, ENGLISH[2]]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>one sentence</p>", "one sentence"),
        ("first line\nsecond line, 1 < 2", "first line\nsecond line, 1 < 2"),
        ("<p>un<b>break</b>able <i>and</i>\n  <a href=/>whole</a>, as it was</p>", "unbreakable and whole, as it was"),
        ("<p>汉字之间\n  的换行，\n<b>不留</b>\n空格，Latin\nwords 留</p>", "汉字之间的换行，不留空格，Latin words 留"),
        ("<p>한국어\n문장</p>", "한국어 문장"),
        ("<p>床前明月光<br>疑是地上霜<br><br></p>", "床前明月光\n疑是地上霜"),
        ("<div>before<p>inside</p>after</div>", "before\ninside\nafter"),
        ("<ul><li>a<ul><li>b</ul><li>c</ul>", "a\nb\nc"),
        ("<table><tr><th><th>甲<th>乙<tr><td>一<td><td><p>二<br>三</table>", "| 甲 | 乙\n一 | | 二 三"),
        ("<table><tr><td><td><p>laid</p><p>out</p></table>", "laid\nout"),
        ("<pre><code>if a &lt; b:\n\n\t<b>go</b>()\n</code></pre>", "```\nif a < b:\n\n\tgo()\n```"),
        ("<pre><div>a</div><div>b</div>c<br>d</pre>", "```\na\nb\nc\nd\n```"),
        ("<pre>```\nx\n```</pre>", "~~~\n```\nx\n```\n~~~"),
        ('<pre><span class="linenos">1</span>x = 1</pre>', "```\nx = 1\n```"),
        ('<p>正文<span style="display:none">x7#q</span>不乱</p>', "正文不乱"),
        ("<p><ruby>淘<rt>táo</rt></ruby>金<!-- note --><script>x()</script></p>", "淘金"),
        ('<p>So <math alttext="x^2"><mi>x</mi><mn>2</mn></math> grows.</p>', "So $x^2$ grows."),
        ("<p>a\ud800b\0c&amp;d&nbsp;e</p>", "a\ufffdbc&d e"),
        ('<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body><p>XHTML</p>', "XHTML"),
        ('<script src="a.js"/><p>undeclared</p>', "undeclared"),
        ('<p>See <a href="/">the new timetable</a>.</p>', "See the new timetable."),
        ("<p>Text.</p><footer>Small print</footer><p>© 2024 Somebody</p>", "Text."),
    ],
)
def test_shape(html: str, text: str) -> None:
    assert extract(html).text == text


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<html><head><title>Nothing</title></head><body> </body></html>",
        "<frameset><frame src=a.html></frameset>",
        f"<ul>{links('Home|News')}</ul>",
        f"<ul>{links('首页|新闻|体育|财经|娱乐|科技')}</ul>",
        '<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div><script>go()</script>',
        '<div id="app">加载中……</div>',
        "<h1>Members only</h1><p>Please log in to read this story.</p><form><input type=password></form>",
        chinese_site('<div class="content"><p>本文仅对会员开放，请登录后继续阅读。</p></div>'),
        english_site(""),
    ],
)
def test_no_main_text(html: str) -> None:
    assert extract(html).text == ""


def test_title_and_url() -> None:
    head = '<title> A\n title </title><meta property="og:url" content="https://example.com/og">'
    assert extract(f'{head}<link rel="canonical" href="https://example.com/a">')[1:] == (
        "A title",
        "https://example.com/a",
    )
    assert extract(f'{head}<link rel="canonical" href="/relative">').url == "https://example.com/og"
    assert extract("<svg><title>icon</title></svg><p>text") == Page("text", None, None)


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<table><tr><td>", "<ul><li>", "<blockquote>"])
@pytest.mark.parametrize("depth", [1000, 100_000])
def test_deep_nesting_keeps_the_text(opening: str, depth: int) -> None:
    assert extract(opening * depth + CHINESE[0] + "<script>hidden()</script>").text == CHINESE[0]


@pytest.mark.parametrize("opening", ["<div>", "<font id={}>", "<x{}>"])
def test_the_parser_is_spared_the_nesting_that_makes_it_quadratic(opening: str) -> None:
    html = "".join(map(opening.format, range(30_000))) + paragraphs(CHINESE)
    assert len(list(parse_page(html).select(":not(br)"))) < 200
    assert extract(html).text.split("\n") == CHINESE


def test_an_unclosed_menu_does_not_take_the_article() -> None:
    page = f"<nav><ul>{links('|'.join(['栏目'] * 40))}</ul><div class=content>{paragraphs(CHINESE)}</div>"
    assert extract(page).text.split("\n") == CHINESE


@pytest.mark.parametrize("length", [3000, MAX_CLASSIFIED_BLOCKS + 1])
def test_a_long_table_keeps_every_row(length: int) -> None:
    rows = range(length)
    table = "".join(f"<tr><td>{row}<td>value" for row in rows)
    assert extract(english_site(f"<table>{table}</table>")).text.split("\n") == [f"{row} | value" for row in rows]


TAG_NAMES = "a b br div h1 li math nav noscript p pre script select svg table td template title tr ul body".split()
TAG_NAMES += ["xmp", "a<b", "wbr"]
PIECES = [form.format(tag) for tag in TAG_NAMES for form in ("<{}>", "</{}>", '<{} id="menu" hidden class>')]
PIECES += ["<p =a b\"='>\"' c>", "&amp;&lt;&gt;&nbsp;&#13;&quot;", "\n\n", "<plaintext>"]
soup = st.lists(
    st.sampled_from([*PIECES, "<!--", "-->", "<![CDATA[x]]>", "<?x?>", "\0", "\udfff", "<a>x</a>" * 4, *CHINESE])
    | st.text(max_size=5),
    max_size=40,
).map("".join)


@given(soup, st.booleans())
def test_any_string_gives_encodable_text(html: str, keep_code: bool) -> None:
    page = extract(html, keep_code)
    assert b"\0" not in "".join(filter(None, page)).encode()


@given(st.lists(st.text("ab 汉。<&", min_size=1).filter(str.strip), min_size=1))
def test_bare_paragraphs_come_back(lines: list[str]) -> None:
    text = extract(paragraphs([escape(line) for line in lines])).text
    assert text.split("\n") == [re.sub(" +", " ", line).strip() for line in lines]


@given(soup)
def test_the_flat_tree_is_the_parsers_tree(html: str) -> None:
    body = visible_body(parse_page(html))
    body.normalize()
    nodes, tree = [body, *body.descendants], read_tree(write_markup(body))
    assert [nodes[parent] for parent in tree.parents[1:]] == [node.parent for node in nodes[1:]]
    for index, node in enumerate(nodes):
        own = "".join(map(chr, tree.characters[tree.offsets[index] : tree.offsets[index + 1]]))
        assert own == (f"{node.data}\0" if isinstance(node, Text) else "")
        assert isinstance(node, Element) or not tree.names[index]
        assert not isinstance(node, Element) or tree.tags[index] == TAGS.get(node.tag, 0)


@given(st.lists(st.sampled_from([*'<>/!?-="&; a\n', "<pre", " class", " id", "<!--", "-->"])).map("".join))
def test_the_scanner_stays_in_bounds_on_any_markup(markup: str) -> None:
    nodes = scan(np.frombuffer(markup.encode(), np.uint8))
    assert max(nodes.classes[:, 1].max(initial=0), nodes.ids[:, 1].max(initial=0)) <= len(markup)


@pytest.mark.parametrize(
    ("name", "is_advert"),
    [("ad", True), ("top-AD", True), ("topAd2", True), ("advertising", True), ("header", False), ("address", False)],
)
def test_names_match_as_words(name: str, is_advert: bool) -> None:
    assert bool(groups_in([name], "names")[0] & bit("names", "advert")) == is_advert


@given(st.lists(st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)))
def test_number_alike(keys: list[int]) -> None:
    assert number_alike(np.array(keys, np.int64)).tolist() == [keys.index(key) for key in keys]


def test_the_forest_against_a_plain_descent() -> None:
    random = np.random.default_rng(0)
    forest = Forest(random.integers(5, size=(3, 8), dtype=np.uint16), *random.random((2, 3, 8), np.float32))
    rows = random.random((5, 300), np.float32)

    def leaf(tree: int, column: int, node: int = 1) -> float:
        if node >= 8:
            return float(forest.leaves[tree, node - 8])
        return leaf(
            tree, column, 2 * node + int(rows[forest.features[tree, node], column] > forest.thresholds[tree, node])
        )

    odds = np.exp([sum(leaf(tree, column) for tree in range(3)) for column in range(300)])
    assert np.allclose(predict(forest, rows), odds / (1 + odds))


def test_trafilatura_behind_the_same_interface() -> None:
    pytest.importorskip("trafilatura")
    html = english_site(f"<article>{paragraphs(ENGLISH)}<pre><code>cross(day)</code></pre>\ud800</article>")
    page = extract_with_trafilatura(html, keep_code=True)
    assert page.title == "Ferry reopens"
    assert ENGLISH[1] in page.text
    assert "cross(day)" in page.text
    assert "cross(day)" not in extract_with_trafilatura(html, keep_code=False).text


def test_missing_trafilatura_says_how_to_install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "trafilatura", None)
    with pytest.raises(TaojinError, match="pip install"):
        extract_with_trafilatura("<p>text</p>", keep_code=True)
