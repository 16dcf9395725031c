"""Split a plain-text document into title, abstract, keywords and body.

The layouts known are catalogue records with tags such as ``【 标  题 】``, journal articles under
a masthead, bulletin-board posts, and plain text, news wires included, whose first line may be
its title.
"""

import re
from typing import NamedTuple


class Document(NamedTuple):
    title: str
    abstract: str
    keywords: str
    body: str
    header: str  # what was set aside: masthead, catalogue numbers, the poster's signature
    layout: str


_TAG = re.compile(r"\n【([^】\n]{1,12})】")
_CATALOGUE = re.compile(
    "文献号|原文出处|原刊.*|分类[号名]|复印期号|作者.*|译者|责任编辑|校对者|.*日期|版号|栏目|摘要题|标题注释"
)
_ISSUE = re.compile(r"(?i)第\s*\d+\s*[期卷]|(vol|no)\b\W*\d|科技期刊|增刊")
_ISSUE_WORDS = re.compile(r"(?i)[\W\d年月第卷期总增刊科技]|vol|no|suppl?")
_CLASS_MARK = re.compile(
    r"(?:分\s?类\s?号|中图号|文献标识码|文章编号|CLC number)(?:\W|中图法){0,8}[A-ZＡ-Ｚ\d].{0,60}"
)
_MARK_START = re.compile(r"[\s［\[【(（]*(中图法?|中国图书\w{0,3}|学科)?$")
_TOP_LINES, _FIELD_LINES, _MASTHEAD_LINES = 30, 12, 8  # further on, a match is part of the body
_WRAPPED = 20  # characters; a shorter line was ended on purpose
_LONGEST_MASTHEAD, _LONGEST_SUBTITLE = 100, 40  # characters of a line; more are prose
_LONGEST_TITLE = 180  # bytes: 60 Chinese characters, or some 30 English words
_END = "。！？．.!?”"
_BYLINE = re.compile(r"[\s,，、(（。]|[处所心院室局部站会系厅司]$|^.{1,3}$|^[ -~]+$")


def _label(*names: str) -> re.Pattern[str]:
    """One of the names at the start of a line: in brackets, or before a colon or a space."""
    chinese = "|".join(r"\s{0,4}".join(name) for name in names if not name.isascii())
    english = "|".join(name for name in names if name.isascii())
    return re.compile(
        rf"(?i)[【［\[〔〖]\s*({chinese}|{english})\s*[】］\]〕〗][:：]?"
        rf"|({chinese})(\s*[:：∶]|\s|$)|({english})\s*([:：—]|$)"
    )


_TITLE = _label("标题", "题目", "title")
_ABSTRACT = _label("摘要", "内容提要", "内容摘要", "提要", "文摘", "abstract")
_KEYWORDS = _label("关键词", "关键字", "主题词", "key ?words?")
_BODY = _label("正文", "body")


def _unwrap(lines: list[str]) -> str:
    """Join lines into paragraphs, which end with a sentence. Chinese is wrapped inside words."""
    parts = []
    for line in lines:
        if line:
            wrapped = len(line) >= _WRAPPED and not line[-1].isascii()
            parts += [line, "\n" if line[-1] in _END else "" if wrapped else " "]
        elif parts and parts[-1]:
            parts[-1] = "\n"
    return "".join(parts).strip()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n")]


def _take(lines: list[str], label: re.Pattern[str], until: re.Pattern[str] | None = None) -> str:
    """Remove a labelled field from the top of a document, and return its text.

    It runs up to the label ``until`` if that follows soon, or else to the end of its paragraph.
    A field with no ``until`` is one line.
    """
    for start, line in enumerate(lines[:_TOP_LINES]):
        if found := label.match(line):
            field = [line[found.end() :].strip(), *lines[start + 1 : start + 1 + _FIELD_LINES]]
            stop = next((i for i, text in enumerate(field) if text), 0) + 1
            if until:
                ends = [i for i, text in enumerate(field) if i and until.match(text)]
                ends += [
                    i
                    for i in range(stop, len(field))
                    if not field[i] or field[i - 1][-1:] in _END or _BODY.match(field[i])
                ]
                stop = ends[0] if ends else stop
            del lines[start : start + stop]
            return _unwrap(field[:stop])
    return ""


def _untag(text: str) -> tuple[dict[str, str], str, str]:
    """A catalogue record's tagged fields, its other text and its catalogue entries."""
    before, *parts = _TAG.split("\n" + text)
    fields, body, header = {}, [before], []
    for tag, content in zip(parts[::2], parts[1::2], strict=True):
        tag = "".join(tag.split())
        if _CATALOGUE.fullmatch(tag):
            header.append(content)
        elif tag in ("标题", "内容提要", "关键词") and tag not in fields:
            fields[tag] = _unwrap(_lines(content))
        elif tag.startswith("英文"):  # translations of the fields go last
            fields["英文"] = fields.get("英文", "") + "\n" + content
        else:
            body.append(f"【{tag}】{content}" if tag in ("摘要", "提要") else content)
    return fields, "\n".join(body) + fields.get("英文", ""), "\n".join(header)


def _masthead(lines: list[str]) -> int:
    """How many lines the masthead takes: a journal's names, then its volume and number."""
    end = 0
    for i, line in enumerate(lines[:_MASTHEAD_LINES]):
        if len(line) > _LONGEST_MASTHEAD or "。" in line or end and not line:
            break
        spare = 4 if i else 0  # a month's name may remain, but the first line may be a title
        numbers_only = len(_ISSUE_WORDS.sub("", line)) <= spare
        if _ISSUE.search(line) and (numbers_only or re.search(r"\d.*科技期刊$", line)):
            end = i + 1
    return end


def _heading(lines: list[str], may_wrap: bool) -> str:
    """Remove the first line and return it, if it looks like a title."""
    while lines and not lines[0]:
        del lines[0]
    if not any(lines[1:]) or len(lines[0].encode()) > _LONGEST_TITLE or lines[0][-1] in "。．.，,":
        return ""
    if any(label.match(lines[0]) for label in (_ABSTRACT, _KEYWORDS, _BODY)):
        return ""
    title = lines.pop(0).lstrip("# ")
    other = _BYLINE.search(lines[0]) or _ABSTRACT.match(lines[0]) or _KEYWORDS.match(lines[0])
    if may_wrap and 0 < len(lines[0]) < _LONGEST_SUBTITLE and not other:
        title += lines.pop(0)
    return title


def parse(text: str) -> Document:
    """A document's fields, with its layout and the header that was set aside."""
    text = text.replace("\0", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text, layout, header = text.lstrip("\ufeff").strip(), "plain", []
    tagged: dict[str, str] = {}
    if text.startswith("【") and re.search(r"\n【\s*(正\s*文|标\s*题)\s*】", text):
        tagged, text, catalogue = _untag(text)
        layout, header = "tagged", [catalogue]
    elif post := re.search(r"(?m)^发信人:.*\n(.*\n)发信站:.*\n", text[:500]):
        message, *signature = re.split(r"\n(?:--\s*\n|※ 来源)", text[post.end() :], maxsplit=1)
        layout, header = "board", [text[: post.start(1)], *signature]
        text = post[1] + message
    header += _CLASS_MARK.findall(text)
    pieces = _CLASS_MARK.split(text)
    # A mark's opening words lie in the 12 characters before it. Searching further back is slow.
    text = "".join([p[:-12] + _MARK_START.sub("\n", p[-12:], count=1) for p in pieces[:-1]])
    lines = _lines(text + pieces[-1])
    if layout == "plain" and (end := _masthead(lines)):
        layout, header, lines = "journal", header + lines[:end], lines[end:]
    title = tagged.get("标题") or _take(lines, _TITLE)
    if not title and layout != "tagged":
        title = _heading(lines, may_wrap=layout == "journal")
    abstract = tagged.get("内容提要") or _take(lines, _ABSTRACT, until=_KEYWORDS)
    keywords = tagged.get("关键词") or _take(lines, _KEYWORDS)
    body = _unwrap(lines)
    if found := _BODY.match(body):
        body = body[found.end() :].lstrip()
    return Document(title, abstract, keywords, body, "\n".join(header), layout)


def split_document(text: str) -> dict[str, str]:
    """The ``title``, ``abstract``, ``keywords`` and ``body`` of a Chinese or English document.

    A field that the document lacks is empty. Hard-wrapped lines are joined, so that each line of
    the body is a paragraph. Mastheads and catalogue entries, which name a subject, are left out.
    """
    return dict(zip(Document._fields[:4], parse(text), strict=False))
