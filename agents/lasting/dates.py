"""Making relative dates absolute."""

import re
from datetime import date, timedelta

_DAYS = {"yesterday": -1, "tomorrow": 1, "昨天": -1, "明天": 1}


def absolute_dates(text: str, today: date) -> str:
    """`text` with the ISO date after each relative date that has only one reading."""
    return re.sub("|".join(_DAYS), lambda m: f"{m[0]} ({today + timedelta(_DAYS[m[0]])})", text)
