"""A model's remarks on when a memory was written, and from which files. They claim nothing."""

import re
from collections.abc import Collection

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    rf"(?:\d{{4}}[-/]\d\d?(?:[-/]\d\d?)?|\d{{4}} ?年 ?\d\d? ?月(?: ?\d\d? ?[日号])?"
    rf"|(?:\d\d? )?{_MONTH}(?: \d\d?,?)? \d{{4}})"
)
_TOLD = (
    "said|says|stated|asked|told|confirmed|noted|recorded|updated|corrected|requested|added|saved|merged|mentioned"
    "|decided|approved|instructed|instruction|request|correction|feedback|preference|session|conversation|verified"
)
_STAMP = re.compile(
    rf"""(?ix) ^\W*{_DATE}(?=\W*[:：—–]|\ -\ |\]) | [(（]{_DATE}[)）]\W*$ | \bas\ of\ {_DATE}
    | (?P<told>\b(?:{_TOLD})
        (?:\ (?:by|the|user|so|this|it|explicitly|directly|me|us
        |in|a|chat|on|and|for|that|from|dated|of))*[\ :,(]*){_DATE}
    | \b(?:on\ )?{_DATE}(?=,?\ (?:the\ )?(?:user|they|session|conversation)\b)
    | (?:截至|记录于|更新于|确认于)\ ?{_DATE}
    | {_DATE}\ ?(?=[，,的]?(?:用户|明确|要求|提出|说|确认|表示|告知|反馈|纠正|记录|更新|对话))
    """.replace(_DATE, _DATE.replace(" ", r"\ "))
)


_FILE = re.compile(r"(?<![\w./-])(?:[\w./-]*/)?([\w.-]+\.[mM][dD])\b", re.ASCII)
_MERGED = re.compile(
    r"(?i)\b(?:consolidat|combin|fold|supersed|absorb|replac|duplicat|continu|incorporat)\w*|合并|整合|并入|整理|取代|重复|参见|另见"
)


def without_references(text: str, files: Collection[str]) -> str:
    """Without the names of these files, and the words for having merged them."""
    rest = _FILE.sub(lambda name: " " if name[1] in files else name[0], text)
    return text if rest == text else _MERGED.sub(" merged ", rest)


def without_provenance(text: str) -> str:
    return _STAMP.sub(lambda found: found["told"] or " ", text)
