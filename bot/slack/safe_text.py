"""Makes untrusted Markdown safe for Slack: nothing pings, and only allowed links are live.

Text is taken a word at a time. Code and allowed links are kept, and all the rest is made inert, so what
we fail to recognise is harmless. Code is written out only in forms that leave no doubt where it ends.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

FENCE = "```"
_URL_MARKS = "%/:?#[]@!$&'()*+,;="
_INVISIBLE = "\u200b"

# Chinese and Japanese put no space between words, nor around a URL.
_WIDE_LETTERS = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WIDE_MARKS = r"\u2014\u2018-\u201d\u2026\u3000-\u303f\uff00-\uffef"
WORD_ENDS = rf" \t\n{_WIDE_LETTERS}{_WIDE_MARKS}"
_LETTER = rf"(?-i:[^\W_{WORD_ENDS}])"  # To ignore case, compiling would look at every wide letter, each time.

_NEXT_URL = rf"(?<=[,;{_WIDE_LETTERS}])https?://"
_URL_CHAR = rf'[^\s<>()\[\]`\\|*"{_WIDE_MARKS}]'
_PATH = rf"(?:(?!{_NEXT_URL}){_URL_CHAR}|\({_URL_CHAR}*+\)|\[{_URL_CHAR}*+\](?!\())*(?<![.,:;!?_~'])"
_SCHEME = r"(?:[a-z][a-z0-9+-]{0,30})?://|(?:mailto|tel|xmpp):(?=[\w+])"
_LABEL = rf"{_LETTER}++(?:-++{_LETTER}++)*\."
_FILE_TYPES = (
    "bat|cfg|conf|csv|db|deb|dll|dmg|docx?|exe|gz|html?|ini|iso|jpe?g|js|json|log|msc|msi|ost|pdf|pem"
    "|pkg|plist|png|pptx?|pst|rpm|sys|ts|txt|xlsx?|xml|ya?ml"
)
_ANY_ENDING = rf"(?!(?:{_FILE_TYPES})(?!{_LETTER})|\d){_LETTER}{{2,}}+(?!\.{_LETTER})"
# Some top-level domains are more often a script, or ASP.NET.
_USUAL_ENDING = (
    rf"(?!(?:md|pl|ps|py|rs|sh|so|(?-i:NET))(?!{_LETTER}))"
    rf"(?=(?:[a-z]{{2}}|biz|cloud|com|dev|edu|gov|info|net|online|org|site|top|xyz)(?!{_LETTER})){_ANY_ENDING}"
)
_BEFORE_PATH = r"(?=(?::\d+)?[/?#]\**+\S)"
_MAIL_DOMAIN = rf"@(?={_LABEL}{_LETTER}[\w.-]*+(?!{_BEFORE_PATH}))"
# Slack links a host with no scheme too. A name is taken for one if it has a path, three labels or a usual
# ending, and is not part of an e-mail address. The last branch passes over any other name in one step:
# a search that began again at each letter would be quadratic.
_ADDRESS = rf"""
    (?P<url> (?:{_SCHEME}|www\.(?=\w)) (?:{_PATH})?
      | (?![a-z0-9_.+-]{{1,64}}{_MAIL_DOMAIN})
        (?: (?:{_LABEL})+ {_ANY_ENDING} {_BEFORE_PATH} | \.{_USUAL_ENDING} {_BEFORE_PATH}
          | (?:{_LABEL}){{2,}} {_ANY_ENDING} | {_LABEL} {_USUAL_ENDING}
          | (?:\d{{1,3}}\.){{3}}\d{{1,3}} (?=(?::\d+)?/[a-z?])
        ) (?::\d+)? (?:{_BEFORE_PATH}{_PATH})? )
  | (?:(?<={_LETTER}){_MAIL_DOMAIN})? {_LETTER}++ (?:(?:\.|-++)(?!https?://){_LETTER}++)*
"""
_URL = re.compile(_ADDRESS, re.I | re.X)
_URL_JOINT = re.compile(r":(?=//|[a-z+])|(?<=tel):(?=\d)|\.(?=\w)", re.I)
# Chinese that does not begin a part of the path is most likely the sentence going on.
_PROSE_AFTER_URL = re.compile(rf"(?<![/=#_{_WIDE_LETTERS}-])[.,:;!?]?[{_WIDE_LETTERS}].*")

_TARGET = r"[a-z][a-z0-9+-]{0,30}:(?:[^\s<>()`\\|]|\([^\s<>()`\\|]*+\))+"
# Inline code, [label](target), <target|caption>, marks that open none of these, or a bare address.
TOKEN = re.compile(
    rf"""
    (?P<ticks>`{{1,3}}+)(?!`) (?P<code>.+?) (?<!`)(?P=ticks)(?!`)
  | \[ (?P<label> (?: [^\[\]`\\\n] | \\. | `[^\[\]`|\n]++`(?!`) | \[[^\[\]`\\\n]*+\](?!\() )* ) \]
    \( (?P<target>{_TARGET}) \)
  | < (?P<angled>{_TARGET}) (?:\|(?P<caption>[^<>\[\]`\\\n]++))? >
  | \\?`+ | \\[\\\[<]
  | {_ADDRESS}
    """,
    re.I | re.X,
)
_CLOSING_MARKS = re.compile(r"""[.,:;!?*_~'")]*""")

# Whether Slack spares these inside code is unverified. <!DOCTYPE and PowerShell's <# are not among them.
_PING = re.compile(
    r"""(?<![a-z0-9])@(?=(?:here|channel|everyone)(?![a-z0-9]))
      | <(?=!(?:here|channel|everyone|group|subteam|date)|[@\#]\w|\w+:[^\s<>|]++\|)""",
    re.I | re.X,
)
_MARKUP = re.compile(
    r"""
    (?P<escaped> \\[\\`~] )
  | (?<!\])\\(?=[<&@:/?]|\.\w)                  # would vanish, and join a URL up again
  | &(?!(?:lt|gt|amp|quot|nbsp);)(?=\#|\w++;)   # would spell one out
  | <(?!=?[ \t\n]) | (?<=\])[(:]                # would start a token, a link or a link's definition
  | ` | ~{3,}                                   # would start code that we do not know of
    """,
    re.X,
)
_ESCAPES = {"\\": "\\\\", "&": "&amp;", "<": "&lt;", "(": " (", ":": "\\:", "`": "\\`", "~": "\\~"}

# No branch of a word can fail, so what follows a finished word cannot change where it ended.
_WORD = re.compile(
    rf"""
    (?: \\[\\`\[]
      | (?P<ticks>`++) (?:[^`\n]++|(?!(?P=ticks)(?!`))`++)* `*
      | \[ (?:[^\[\]\n]|\[[^\]\n]{{0,99}}\]?){{0,300}}
      | <\w++:[^\s<>|]*+ (?:\|[^>\n]{{0,300}})?
      | /[^\s`\[<\\{_WIDE_MARKS}]*+
      | [^{WORD_ENDS}]
    )* (?P<end>[\s\S]?)
    """,
    re.X,
)
_PLAIN_WORDS = re.compile(rf"(?:{_LETTER}*+[,.]?(?!\n)[{WORD_ENDS}])+")
_FIRST_LETTERS = re.compile(rf"{_LETTER}*")
_UNDECIDED_LINE = re.compile(r"[ \t>|:*+\d.)-]*+(?:[`~]{1,2}|(?:```|~~~).*+)?\Z")
_FENCE_OPENING = re.compile(r"([ \t]*+(?:(?:[*+-]|\d{1,9}[.)]) ++)?)(`{3,}+(?!.*`)|~{3,})(.*)\n?")
_TABLE_RULE = re.compile(r"[ \t>|:-]*\n?")


def safe_text(text: str, links: Collection[str] = ()) -> str:
    """The whole of a text, made safe for a `markdown` block."""
    stream = SafeText(links)
    return stream.feed(text) + stream.flush()


def escape(text: str) -> str:
    """Text with no ping or link, for a message's top-level `text` or for mrkdwn."""
    return without_pings(_defang(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))


def linked_text(label: str, url: str | None) -> str:
    """Mrkdwn for anyone's label over a URL that we trust, or for the label alone."""
    shown = escape(" ".join(label.split())[:150])
    if not url or not url.startswith(("https://", "http://")) or len(url) > 400:
        return shown
    return f"<{quote(url, safe=_URL_MARKS).replace('&', '&amp;')}|{shown}>"


def urls_in(text: str) -> list[str]:
    """Each URL in a text, once. A bare host counts, since Slack would link it."""
    # The pattern is slow, and no URL spans a space or lacks both marks.
    text = " ".join(word for word in text.split() if "." in word[:-1] or ":" in word)
    urls = (
        url if text.endswith(("](", "<"), 0, found.start()) else _PROSE_AFTER_URL.sub("", url)
        for found in _URL.finditer(text)
        if (url := found["url"])
    )
    return list(dict.fromkeys(urls))


def inert(markdown: str) -> str:
    """Markdown with no ping, link or code left in it. A second pass changes nothing."""
    escaped = _MARKUP.sub(
        lambda mark: mark["escaped"] or "".join(_ESCAPES[character] for character in mark[0]),
        _defang(markdown),
    )
    return without_pings(escaped)


def without_pings(text: str) -> str:
    return _PING.sub(rf"\g<0>{_INVISIBLE}", text)


def _defang(text: str) -> str:
    """Write URLs as security teams do: https[:]//evil[.]example."""
    if not _URL_JOINT.search(text):
        return text
    return _URL.sub(lambda found: _URL_JOINT.sub(r"[\g<0>]", found[0]) if found["url"] else found[0], text)


def _escape_pipes(text: str) -> str:
    return re.sub(r"(?<!\\)\|", r"\\|", text)


@dataclass(frozen=True)
class _CodeBlock:
    """A fenced block, rewritten with three backticks and at most three spaces: a fence in any context."""

    fence: str
    indent: int

    @property
    def margin(self) -> str:
        return " " * min(self.indent, 3)

    def ends_at(self, line: str) -> bool:
        return line.strip().startswith(self.fence) and not line.strip().strip(self.fence)

    def line(self, line: str) -> str:
        # With less than the margin, a line would end the list item around the block, and the block too.
        code = line[: self.indent].lstrip(" \t") + line[self.indent :]
        code = re.sub("`{3,}", lambda ticks: _INVISIBLE.join(ticks[0]), without_pings(code))
        return code if code == "\n" else self.margin + code


class SafeText:
    """Makes a stream safe piece by piece. The result does not depend on where the pieces were cut."""

    def __init__(self, links: Collection[str] = ()) -> None:
        self._links: set[str] = set()
        self._held = ""
        self._sent_early = 0
        self._retry_at = 0
        self._block: _CodeBlock | None = None
        self._at_line_start = self._after_blank_line = True
        self._in_table = self._pipe_in_code = False
        self.allow(links)

    def allow(self, links: Collection[str]) -> None:
        self._links.update(link for link in links if not _PING.search(link))

    def feed(self, piece: str) -> str:
        """Take a piece, and give back whatever is now known to be safe."""
        self._held += piece.replace("\r", "")
        return self._release(final=False) if len(self._held) >= self._retry_at else ""

    def flush(self) -> str:
        """Give back the rest, closing any open code block."""
        rest = self._release(final=True)
        if self._block:
            rest += ("" if self._at_line_start else "\n") + self._block.margin + FENCE
            self._block, self._at_line_start = None, False
        return rest

    def _release(self, final: bool) -> str:
        text, at, safe = self._held, 0, []
        while at < len(text) and (step := self._step(text, at, final)):
            safe.append(step[0])
            self._at_line_start = text.endswith("\n", at, step[1])
            at = step[1]
        self._held = text[at:]
        # Reading an endless word again at every piece would be quadratic.
        self._retry_at = len(self._held) * 9 // 8 if len(self._held) > 500 else 0
        # A word's first letters never change, so they need not wait for its end.
        early = "" if self._block else _run(_FIRST_LETTERS, text, at)
        sent, self._sent_early = self._sent_early, len(early)
        return ("".join(safe) + early)[sent:]

    def _step(self, text: str, at: int, final: bool) -> tuple[str, int] | None:
        """The safe form of what starts at `at`, and where that ends. None if it is unfinished."""
        if self._block:
            end = text.find("\n", at) + 1
            if not end and not final:
                return None
            return self._code_line(self._block, text[at : end or None]), end or len(text)
        if self._at_line_start:
            if not final and _UNDECIDED_LINE.match(text, at):
                return None
            if opening := _FENCE_OPENING.match(text, at):
                return self._open_block(*opening.groups()), opening.end()
            return self._start_line(_run(_TABLE_RULE, text, at)), at
        if plain := _PLAIN_WORDS.match(text, at):
            return plain[0], plain.end()
        word = _WORD.match(text, at)
        return (self._prose(word[0]), word.end()) if word and (word["end"] or final) else None

    def _open_block(self, lead: str, fence: str, info: str) -> str:
        block = self._block = _CodeBlock(fence, len(lead))
        self._in_table = self._pipe_in_code = False
        bullet = lead.rstrip() + "\n" if lead.strip() else ""
        if re.fullmatch(r"[\w+#-]{0,30}", language := info.strip()):
            return f"{bullet}{block.margin}{FENCE}{language}\n"
        return f"{bullet}{block.margin}{FENCE}\n" + block.line(language + "\n")

    def _code_line(self, block: _CodeBlock, line: str) -> str:
        if not block.ends_at(line):
            return block.line(line)
        self._block = None
        return block.margin + FENCE + ("\n" if line.endswith("\n") else "")

    def _start_line(self, rule: str) -> str:
        """Keep track of tables: they are cut into cells before code is looked for, so a pipe ends code."""
        whole_line = rule.endswith("\n")
        is_rule = "-" in rule and ("|" in rule or (whole_line and not self._after_blank_line))
        gap = "\n" if is_rule and self._pipe_in_code else ""  # Too late to escape it: have no table.
        self._after_blank_line = whole_line and rule.isspace()
        self._in_table = (self._in_table or is_rule) and not self._after_blank_line and not gap
        self._pipe_in_code = False
        return gap

    def _prose(self, text: str) -> str:
        safe: list[str] = []
        at = 0
        for token in TOKEN.finditer(text):
            if token.start() >= at and (kept := self._keep(token)):
                safe += inert(text[at : token.start()]), kept[0]
                at = kept[1]
        return without_pings("".join(safe) + inert(text[at:]))

    def _keep(self, token: re.Match[str]) -> tuple[str, int] | None:
        """Code or an allowed link as it is to be written, and where it ends. None for anything else."""
        if token["code"]:
            code = _escape_pipes(token[0]) if self._in_table else token[0]
            self._pipe_in_code |= code != _escape_pipes(code)
            return code, token.end()
        if token["url"]:
            return self._keep_bare_url(token)
        if (target := token["target"] or token["angled"]) not in self._links:
            return None
        label = token["label"] or token["caption"]
        link = f"[{self._prose(_escape_pipes(label))}]({target})" if label else token[0]
        # Defanging a label can nest its brackets too deep for `split` to see one link.
        return (link, token.end()) if TOKEN.fullmatch(link) else None

    def _keep_bare_url(self, token: re.Match[str]) -> tuple[str, int] | None:
        url = token[0] if token[0] in self._links else _PROSE_AFTER_URL.sub("", token[0])
        if url not in self._links:
            return None
        url += _run(_CLOSING_MARKS, token.string, token.start() + len(url))
        end = token.start() + len(url)
        # A bare link runs on to the next space, taking in whatever is written against it.
        return url + ("" if token.string[end : end + 1] in " \t\n" else " "), end


def _run(pattern: re.Pattern[str], text: str, at: int) -> str:
    return found[0] if (found := pattern.match(text, at)) else ""
