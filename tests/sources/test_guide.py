"""Only the Guide articles that every employee may read are read."""

import pytest

from tests.sources.guide import AGENTS, MANAGERS, SIGNED_IN
from tools.knowledge.source import Article, Skipped, SourceError


def titles(found):
    return [each.title for each in found if isinstance(each, Article)]


async def test_every_page_of_every_locale_is_read_with_absolute_links(guide):
    guide.add("VPN", body='<h2>Steps</h2><ol><li>Get <a href="/hc/en-us/articles/7">it</a></li></ol>')
    guide.add("Wi-Fi"), guide.add("Mail"), guide.add("打印机", locale="zh-cn"), guide.add("Empty", body=None)
    found = await guide.read(guide_locales="en-us, zh-cn")
    assert titles(found) == ["VPN", "Wi-Fi", "Mail", "打印机"]
    assert found[0].source == "https://help.example/hc/en-us/articles/100-VPN"
    assert found[0].text == "## Steps\n\n1. Get [it](https://help.example/hc/en-us/articles/7)"
    assert len(guide.requests) == 3


@pytest.mark.parametrize(
    ("allowed", "shown"), [("", ["Open"]), (f"{SIGNED_IN},{AGENTS}", ["Open", "Signed in", "Signed in, listed"])]
)
async def test_drafts_and_segments_stay_out_unless_a_segment_is_all_employees(guide, allowed, shown):
    guide.add("Open", user_segment_ids=[])
    guide.add("Draft", draft=True)
    guide.add("Signed in", user_segment_id=SIGNED_IN)
    guide.add("Signed in, listed", user_segment_ids=[SIGNED_IN])
    guide.add("Secret", user_segment_id=AGENTS)
    guide.add("Secret", user_segment_ids=[MANAGERS])
    guide.add("Secret", user_segment_id=SIGNED_IN, user_segment_ids=[MANAGERS])
    del guide.add("Secret")["user_segment_id"]
    del guide.add("Secret")["draft"]
    found = await guide.read(guide_segments=allowed)
    assert titles(found) == shown
    assert Skipped(f"{guide.url}/hc/en-us/articles/104", "it is restricted to user segment 2") in found
    assert "Secret" not in str(found)


async def test_edits_deletions_and_new_restrictions_show_at_the_next_read(guide):
    _, edited, restricted, deleted = map(guide.add, ["Same", "Edited", "Restricted", "Deleted"])
    async with guide.source() as source:
        before = await source.read()
        edited["body"], restricted["user_segment_id"] = "New", AGENTS
        guide.articles.remove(deleted)
        after = await source.read()
    assert titles(after) == ["Same", "Edited"]
    assert after[0] is before[0]
    assert after[1].text == "New"


@pytest.mark.parametrize("body", ['<ol start="二"><li>Two</ol>', "<b>" * 2000 + "Deep"], ids=["odd", "deep"])
async def test_an_article_that_cannot_be_converted_holds_up_no_other(guide, body):
    guide.add("Odd", body=body), guide.add("VPN")
    odd, vpn = await guide.read()
    assert (odd.cause, vpn.title) == ("its markup is damaged, or nested too deeply", "VPN")


async def test_a_rate_limit_is_waited_out_but_a_listing_that_breaks_off_is_an_error(guide):
    list(map(guide.add, "ABC"))
    guide.failures["after"] = [429]
    assert titles(await guide.read()) == ["A", "B", "C"]
    guide.failures["after"] = [500] * 9
    with pytest.raises(SourceError, match="status 500"):
        await guide.read()


async def test_doctor_names_what_is_wrong(guide):
    guide.add("VPN", user_segment_id=SIGNED_IN)
    [(verdict, words)] = await guide.check()
    assert verdict == "warning" and "segment 1" in words and "GUIDE_SEGMENTS" in words
    assert [verdict for verdict, _ in await guide.check(guide_segments="1,2")] == ["ok", "fault"]
    [(verdict, words)] = await guide.check(zendesk_client_secret="WRONG")
    assert verdict == "fault" and "refused" in words and "WRONG" not in words
    guide.user_id = None
    [(verdict, words)] = await guide.check()
    assert verdict == "fault" and "anonymous" in words
