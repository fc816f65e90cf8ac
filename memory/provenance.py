"""The dates with which a model stamps a memory. They say when it was written, and claim nothing."""

import re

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
        (?:\ (?:by|the|user|so|this|it|explicitly|directly|me|us|in|a|chat|on|and|from|dated|of))*[\ :,(]*){_DATE}
    | \b(?:on\ )?{_DATE}(?=,?\ (?:the\ )?(?:user|they|session|conversation)\b)
    | (?:截至|记录于|更新于|确认于)\ ?{_DATE}
    | {_DATE}\ ?(?=[，,的]?(?:用户|明确|要求|提出|说|确认|表示|告知|反馈|纠正|记录|更新|对话))
    """.replace(_DATE, _DATE.replace(" ", r"\ "))
)


def without_provenance(text: str) -> str:
    return _STAMP.sub(lambda found: found["told"] or " ", text)
