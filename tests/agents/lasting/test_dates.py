from datetime import date

import pytest

from dreamward.agents.lasting.dates import absolute_dates

TUESDAY = date(2026, 3, 10)


@pytest.mark.parametrize(("text", "dated"), [
    ("shut off yesterday",       "shut off yesterday (2026-03-09)"),
    ("the day after tomorrow",   "the day after tomorrow (2026-03-12)"),
    ("today's demo",             "today's (2026-03-10) demo"),
    ("opens this Thursday",      "opens this Thursday (2026-03-12)"),
    ("not today but tomorrow",   "not today (2026-03-10) but tomorrow (2026-03-11)"),
    ("never npm from today",     "never npm from today (2026-03-10)"),
    ("next Monday",              "next Monday (2026-03-16)"),
    ("due by Friday next week",  "due by Friday next week (2026-03-20)"),
    ("in three weeks",           "in three weeks (2026-03-31)"),
    ("4 months ago",             "4 months ago (2025-11)"),
    ("last week, next quarter",  "last week (week of 2026-03-02), next quarter (2026-Q2)"),
    ("end of next month",        "end of next month (2026-04-30)"),
    ("这周五验收，下周一上线",     "这周五（2026-03-13）验收，下周一（2026-03-16）上线"),
    ("十二天后发布",              "十二天后（2026-03-22）发布"),
    ("下个月15号",                "下个月15号（2026-04-15）"),
    ("月底交付",                  "月底（2026-03-31）交付"),
])  # fmt: skip
def test_relative_dates_get_their_day_once(text: str, dated: str) -> None:
    assert absolute_dates(text, TUESDAY) == dated
    assert absolute_dates(dated, date(2027, 1, 1)) == dated


@pytest.mark.parametrize("text", [
    "next Friday",  # in three days, or in ten
    "release day is Wednesday",
    "every report is due by Friday",
    "tokens expire in 30 days",
    "the last week of May",
    "call `today` or date.today()",
    "两三天后",
    "下个月31号",  # April has none
    "线上周五发版",
    "以后天天跑",
    "每月底对账",
    "Never put off until tomorrow what you can do today.",
    "Don't leave for tomorrow what you can fix today",
    "a good plan today beats a perfect plan tomorrow",
    "Today's hack is tomorrow's outage",
    "here today, gone tomorrow",
    "tomorrow is another day",
    "our motto: ship today",
    "code like there's no tomorrow",
    "今天的事不要拖到明天",
    "明日复明日，明日何其多",
])  # fmt: skip
def test_the_ambiguous_is_left_alone(text: str) -> None:
    assert absolute_dates(text, TUESDAY) == text
