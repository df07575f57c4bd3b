"""A report in words: paragraphs of plain text, for a terminal or for Slack."""

from collections.abc import Sequence

from bot.jobs.desk.report import LEAST_PEOPLE, LISTED, Report
from bot.slack.words import Words

TITLE_CHARACTERS = 120


def paragraphs(report: Report, words: Words) -> list[str]:
    articles = [words("report.article", title=_line(each.title), count=each.answers) for each in report.articles]
    gaps = [words("report.gap", topic=" ".join(gap.words), count=gap.people) for gap in report.commonest_unanswered]
    no_gaps = [words("report.no_gaps", least=LEAST_PEOPLE)] if report.unanswered else []
    given_up = [f"{each.at:%F %R}  {each.reference}  {each.error}" for each in report.given_up]
    unknown = [_line(f"{each.at:%F %R}  {each.key}  {each.tool}  {each.subject}") for each in report.unknown]
    parts = [
        words("report.period", since=f"{report.since:%F %R}", until=f"{report.until:%F %R}"),
        words("report.conversations", **report.conversations.model_dump()),
        words("report.totals", tickets=report.tickets, tokens=f"{report.tokens:,}", **report.feedback.model_dump()),
        _listed(words("report.articles"), articles) if articles else "",
        _listed(words("report.unanswered", count=report.unanswered), gaps or no_gaps),
        _listed(words("report.given_up", count=len(given_up)), given_up) if given_up else "",
        _listed(words("report.unknown", count=len(unknown)), unknown) if unknown else "",
    ]
    return [part for part in parts if part]


def _listed(heading: str, rows: Sequence[str]) -> str:
    return "\n".join([heading, *(f"• {row}" for row in rows[-LISTED:])])


def _line(text: str) -> str:
    """A title could otherwise forge a line of the report, or send a terminal its control codes."""
    return "".join(character if character.isprintable() else " " for character in text[:TITLE_CHARACTERS]).strip()
