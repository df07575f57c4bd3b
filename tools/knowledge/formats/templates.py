"""Takes out of a page's source what its readers never see: comments, and the tags of Jekyll, Eleventy and Hugo."""

import re

# Code comes first and is kept: an article about templates quotes their tags. Whatever may never close either
# runs to the end of the text or has a limit, so that no file takes quadratic time.
MARKUP = re.compile(
    r"""
    (?=[`~{<\]]|^[ \t>]|href=|data:) (?:  # This look ahead is only for speed.
    (?P<code> ^[ \t>]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+) .*? (?:(?P=fence)|\Z)
            | (?<!`)(?P<ticks>`{1,2}+)(?!`) (?:(?!\n\n).){1,500}? (?P=ticks) )
  | \{%-?\s*(?P<verbatim>raw|highlight)\b[^%]{0,80}%\} (?P<quoted>.*?) (?:\{%-?\s*end(?P=verbatim)\s*-?%\}|\Z)
  | \{%-?\s*comment\s*-?%\} .*? (?:\{%-?\s*endcomment\s*-?%\}|\Z)
  | ^<!-- .*? (?:-->|\Z)
  | <!-- (?:(?!<!--).)*? -->
  | (?:(?P<target>\]\(|\]:[ ]|href=") (?:\{\{\s*site\.\w+\s*\}\})*+)?
    (?:\{%-?|\{\{[<%]) \s*+/?(?P<tag>\w*+) (?P<arguments>(?:(?!\{%).){0,1000}?) (?:-?%\}\}?|>\}\})
  | \{\{\s*site\.(?:base)?url\s*\}\}
  | \{\{\s*["'](?P<path>[^"'\n]{1,500})["']\s*\|\s*\w*url\s*\}\}
  | \{:[ ]?(?:[.\#][a-z]|\w+=|(?:no_)?toc\b)[^}\n]{0,200}\}
  | data:image/[\w+.-]{1,20};base64,[\w+/=]++
    )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
SIGNS = ("{%", "{{", "{:", "<!--", "data:image/")
QUOTED = re.compile(r"""(["'])(.*?)\1""", re.DOTALL)
SILENT_TAGS = re.compile(r"assign|case|elsif|figure|for|if|image\w*|img|include\w*|render|set|unless|when")


def as_published(text: str) -> str:
    return MARKUP.sub(_shown, text) if any(sign in text for sign in SIGNS) else text


def _shown(match: re.Match[str]) -> str:
    if match["tag"] is None:
        return match["code"] or match["quoted"] or match["path"] or ""
    # Each site defines its own tags. Most show their first argument: a link's path, a channel, a box's title.
    first = QUOTED.search(match["arguments"])
    if match["target"]:
        return match["target"] + (first[2] if first else match["arguments"].strip())
    return first[2] if first and not SILENT_TAGS.fullmatch(match["tag"]) else ""
