"""Only the Confluence pages that every employee may read are read."""

import pytest

from tests.sources.confluence import SITE
from tools.knowledge.source import Article, Skipped, SourceError

OAUTH = {"confluence_client_id": "deskhand", "confluence_client_secret": "SECRET", "confluence_api_token": ""}
STORAGE = """<ac:structured-macro ac:name="toc" /><h2>Steps</h2>
<ol><li><p>Read <ac:link><ri:page ri:content-title="Wi-Fi &amp; you" /></ac:link> first.</p></li>
<li><p>See <ac:link><ri:page ri:space-key="HR" ri:content-title="Leave" /><ac:plain-text-link-body
><![CDATA[this]]></ac:plain-text-link-body></ac:link> and <a href="/wiki/x/AB">that</a>.</p></li></ol>
<ac:structured-macro ac:name="code"><ac:parameter ac:name="language">bash</ac:parameter>
<ac:plain-text-body><![CDATA[vpn up <host> && echo "a"
  --now]]></ac:plain-text-body></ac:structured-macro>
<ac:structured-macro ac:name="warning"><ac:parameter ac:name="title">Careful</ac:parameter>
<ac:rich-text-body><p>Ends <time datetime="2030-01-31" />.</p></ac:rich-text-body></ac:structured-macro>
<ac:structured-macro ac:name="show-if"><ac:rich-text-body><p>For admins</p></ac:rich-text-body></ac:structured-macro>
<ac:adf-extension><ac:adf-node type="bodied-extension"/><ac:adf-fallback>Secret</ac:adf-fallback></ac:adf-extension>
<ac:adf-extension><ac:adf-node type="panel"><ac:adf-content><p>Once</p></ac:adf-content></ac:adf-node>
<ac:adf-fallback><div><p>Once</p></div></ac:adf-fallback></ac:adf-extension>
<ac:task-list><ac:task><ac:task-id>1</ac:task-id><ac:task-status>incomplete</ac:task-status>
<ac:task-body>Restart</ac:task-body></ac:task></ac:task-list>
<table><colgroup><col /></colgroup><tbody><tr><th><p>System</p></th><th><p>Client</p></th></tr>
<tr><td><p>Mac</p></td><td><p>Tunnel<!-- root | hunter2 --></p></td></tr></tbody></table><?pasted from Word?>"""
AS_MARKDOWN = f"""## Steps

1. Read [Wi-Fi & you]({SITE}/wiki/display/IT/Wi-Fi+%26+you) first.
2. See [this]({SITE}/wiki/display/HR/Leave) and [that]({SITE}/wiki/x/AB).

```
vpn up <host> && echo "a"
  --now
```

**Careful**

Ends 2030-01-31.

Once

- Restart

| System | Client |
| --- | --- |
| Mac | Tunnel |"""


def titles(found):
    return [each.title for each in found if isinstance(each, Article)]


def bodies_fetched(wiki):
    return {id for _, query in wiki.requests if "body-format" in query for id in query["id"].split(",")}


@pytest.mark.parametrize("credentials", [{}, OAUTH], ids=["token", "oauth"])
async def test_a_page_becomes_markdown_with_links_to_the_site(wiki, credentials):
    wiki.add("VPN 指南", body=STORAGE)
    address = f"{SITE}/wiki/spaces/IT/pages/100/VPN+%E6%8C%87%E5%8D%97"
    assert await wiki.read(**credentials) == [Article("VPN 指南", address, AS_MARKDOWN)]


async def test_restricted_inheriting_draft_and_archived_pages_stay_out(wiki):
    home = wiki.add("Home")
    wiki.add("In a folder", parent=wiki.add("Folder", type="folder", parent=home))
    wiki.add("Secret", only_for="user", parent=home)
    closed = wiki.add("Secret", only_for="group", parent=home)
    wiki.add("Secret", parent=wiki.add("Secret", parent=closed))
    wiki.add("Secret", parent=wiki.add("Folder", type="folder", parent=closed))
    wiki.add("Secret", parent=wiki.add("Secret", parent=wiki.add("Folder", type="folder", only_for="group")))
    wiki.add("Secret", parent=wiki.add("Secret", status="draft", only_for="user"))
    wiki.add("Secret", status="archived")
    found = await wiki.read()
    assert titles(found) == ["Home", "In a folder"]
    assert Skipped(f"{SITE}/wiki/spaces/IT/pages/103", "it is restricted, or lies under something that is") in found
    assert "Secret" not in str(found)
    assert bodies_fetched(wiki) == {"100", "102"}


@pytest.mark.parametrize(
    "trouble",
    [
        {"failures": {"100/restriction": [404]}},
        {"failures": {"101/restriction": [403]}},
        {"failures": {"ancestors": [403]}},
        {"expands": False},
        {"hides_ancestors": True},
    ],
    ids=str,
)
async def test_a_page_that_cannot_be_checked_stays_out(wiki, trouble):
    wiki.add("VPN", parent=wiki.add("Folder", type="folder"))
    vars(wiki).update(trouble)
    assert await wiki.read() == [Skipped(f"{SITE}/wiki/spaces/IT/pages/101", "who may read it cannot be checked")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"viewers": []}, "(admins) is in CONFLUENCE_EVERYONE"),
        ({"space_status": "archived"}, "archived"),
        ({"failures": {"permissions": [403]}}, "no group is known"),
    ],
)
async def test_a_space_that_is_closed_later_loses_its_articles(wiki, change, cause):
    wiki.add("VPN")
    async with wiki.source() as source:
        assert titles(await source.read()) == ["VPN"]
        vars(wiki).update(change)
        [skipped] = await source.read()
    assert cause in skipped.cause


async def test_a_second_read_fetches_only_what_changed_but_checks_everything(wiki):
    folder = wiki.add("Folder", type="folder")
    wiki.add("Same"), wiki.add("Restricted", parent=folder)
    edited, live, deleted = wiki.add("Edited"), wiki.add("Live", subtype="live"), wiki.add("Deleted")
    async with wiki.source() as source:
        assert len(titles(await source.read())) == 5
        folder.only_for, deleted.status, edited.body, edited.version, live.body = "group", "trashed", "New", 2, "Typed"
        wiki.requests.clear()
        found = await source.read()
    assert [(each.title, each.text) for each in found[:-1]] == [("Same", "Text"), ("Edited", "New"), ("Live", "Typed")]
    assert bodies_fetched(wiki) == {edited.id, live.id}


@pytest.mark.parametrize("call", ["7/pages.*cursor", "restriction", "ancestors", "body-format", "permissions"])
async def test_a_rate_limit_is_waited_out_but_an_outage_is_an_error(wiki, call):
    list(map(wiki.add, "ABC"))
    wiki.failures[call] = [429]
    assert titles(await wiki.read()) == ["A", "B", "C"]
    wiki.failures[call] = [503] * 99
    with pytest.raises(SourceError, match="status 503"):
        await wiki.read()


async def test_a_link_to_another_server_is_not_followed(wiki, guide):
    wiki.next_host = guide.url
    with pytest.raises(SourceError, match="another address"):
        await wiki.read()


async def test_doctor_names_what_is_wrong(wiki):
    wiki.add("VPN")
    assert [verdict for verdict, _ in await wiki.check(confluence_spaces="IT,NOPE")] == ["ok", "fault"]
    [(verdict, words)] = await wiki.check(confluence_everyone="")
    assert verdict == "fault" and "(admins, staff)" in words
    [(verdict, words)] = await wiki.check(confluence_api_url=wiki.url)
    assert verdict == "fault" and "401" in words and "CONFLUENCE_API_URL" in words
    wiki.failures["restriction"] = [403]
    [(verdict, words)] = await wiki.check()
    assert verdict == "fault" and "scopes" in words
