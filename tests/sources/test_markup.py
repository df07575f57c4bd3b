"""Markdown and HTML come out as their readers see them."""

import time

import pytest

from tests.sources.files import read
from tools.knowledge.source import Article

PAGE = """<!DOCTYPE html><html><head><title>VPN | Wiki</title><style>p {}</style></head>
<body><nav><a href="/">Home</a></nav><main hidden>Last year</main>
<main style="display:none">Older</main><div hidden><main>Oldest</main></div><main>
<h1>VPN 指南<a href="#top">¶</a></h1><!-- ask Legal --><script>track()</script>
<p>Set HTTP_PROXY,
   then&nbsp;<a href="https://it.example/a (b)" title="x">download</a> or <a href="javascript:go()">go</a>.
<p hidden>Old password<p style="DISPLAY: none">Older password
<ol><li>Open it.<li>Sign in. <img src="data:image/png;base64,AAAA" alt="Green icon"></ol>
<table><colgroup><col></colgroup><tr><td>System<td>Client<td>Command
<tr><td rowspan=2>Mac<td>New<!-- root | hunter2 --><td>a | b<tr><td>Old<td>c</table>
<pre>vpn up
  --now</pre></main><footer>Copyright</footer>"""
AS_MARKDOWN = r"""# VPN 指南

Set HTTP_PROXY, then [download](https://it.example/a%20%28b%29) or go.

1. Open it.
2. Sign in. Green icon

| System | Client | Command |
| --- | --- | --- |
| Mac | New | a \| b |
| Mac | Old | c |

```
vpn up
  --now
```"""


@pytest.mark.parametrize("saved", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n")], ids=["clean", "windows"])
async def test_html_keeps_headings_steps_tables_and_links_and_nothing_unseen(tmp_path, saved):
    assert await read(tmp_path, {"vpn.HTM": saved}) == [Article("VPN 指南", "vpn.HTM", AS_MARKDOWN)]


async def test_a_saved_page_is_linked_to_where_it_came_from(tmp_path):
    page = '<title>Wi-Fi</title><link rel="canonical" href="https://it.example/a/wifi"><a href="vpn">VPN</a>'
    assert await read(tmp_path, {"a.html": page}) == [
        Article("Wi-Fi", "https://it.example/a/wifi", "[VPN](https://it.example/a/vpn)")
    ]


async def test_a_table_that_only_draws_a_box_does_not_flatten_its_steps(tmp_path):
    [article] = await read(tmp_path, {"a.html": "<table><tr><td><h2>Steps</h2><ol><li>One<li>Two</ol></table>"})
    assert article.text == "## Steps\n\n1. One\n2. Two"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('[VPN]({% page "/tools/vpn/" %})', "[VPN](/tools/vpn/)"),
        ("[VPN]({{ site.baseurl }}{% link vpn.md %})", "[VPN](vpn.md)"),
        ("[VPN]({{ '/vpn' | relative_url }}){:target=\"_blank\"}", "[VPN](/vpn)"),
        ('[VPN]({{< ref "vpn.md" >}})', "[VPN](vpn.md)"),
        ('Ask in {% channel "it-help" %}.', "Ask in it-help."),
        ('{% alert "Careful", "red" %}\nBack up.{% endalert %}', "Careful\nBack up."),
        ('{% include "a.html" %}{% image "a.png" "A" %}{{% note %}}Text{{% /note %}}', "Text"),
        ("A<!-- old\n\n```\npassword\n```\n-->B{% comment %}C{% endcomment %}", "AB"),
        ("{% raw %}{% if a %}{% endraw %} is a tag", "{% if a %} is a tag"),
        ("Logo ![](data:image/png;base64,AAAA==)", "Logo ![]()"),
        ("A comment starts with <!-- in XML.\n\nNext", None),
        ("Type `<!--` or ``{% a %}``, then {{ticket.id}}.", None),
        ("1. Paste:\n   ```xml\n   <!-- proxy -->\n\n   {% a %}\n   ```", None),
    ],
)
async def test_comments_and_template_tags_go_but_code_stays(tmp_path, written, shown):
    [article] = await read(tmp_path, {"a.md": written})
    assert article.text == (shown or written)


@pytest.mark.parametrize("opening", ["{% a ", "a<!-- ", "` {{\n\n", "{{'", "\n", "---\n#", "{% raw "])
async def test_markup_that_never_closes_is_read_quickly(tmp_path, opening):
    started = time.process_time()
    assert len(await read(tmp_path, {"a.md": opening * 30_000 + "Text {{"})) == 1
    assert time.process_time() - started < 3
