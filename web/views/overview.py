"""The first view."""

from ...jobs.reports.overview import daily_spend, overview_of
from ..visit import Page, Visit

LEARNED, DAYS = 6, 14


def overview(visit: Visit) -> Page:
    return Page("overview", {"overview": overview_of(visit.scopes, LEARNED), "days": daily_spend(DAYS)})
