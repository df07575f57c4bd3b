"""Masks pasted secrets in well-known formats, before they are stored or passed on.

Only formats that announce themselves are known: a guess from randomness would also take the hashes, serial numbers
and error codes that IT needs. Every pattern fails within a bounded distance, or consumes what it read, so time is
linear in the text.
"""

import re

MASK = "[secret-removed]"
"""No pattern matches this. It has no space, so a Slack link that held a password stays one link."""

_TOKENS = (
    r"(?:xoxe\.)?(?:xox[abcdeprs]|xapp|xwfp)-\d[\w%-]{15,}",  # Slack
    r"sk-(?:proj|svcacct|admin|ant|or)-[\w-]{32,}",  # OpenAI, Anthropic, OpenRouter
    r"(?:sk-|gsk_|hf_)[A-Za-z0-9]{32,}",  # Older OpenAI keys and DeepSeek's, Groq, Hugging Face
    r"gh[oprsu]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",  # GitHub
    r"gl(?:pat|dt|rt|ptt|cbt|oas|agent|soat)-[\w-]{20,}(?:\.\w+)*",  # GitLab
    r"(?:AKIA|ASIA)[A-Z2-7]{16}\b(?:[\s,:]{1,3}[A-Za-z0-9/+]{40}(?![\w/+]))?",  # AWS, as its CSV file has the pair
    r"AIza[\w-]{35,}|GOCSPX-[\w-]{28,}|ya29\.[\w.-]{30,}[\w-]",  # Google
    r"[rs]k_(?:live|test)_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9+/=]{32,}",  # Stripe
    r"AT[AC]TT3[\w=-]{40,}",  # Atlassian
    r"npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{50,}|dckr_pat_[\w-]{27,}",  # npm, PyPI, Docker
    r"SG\.[\w-]{22}\.[\w-]{43,}",  # SendGrid
    r"hv[bs]\.[\w-]{24,}|tskey-[a-z]{3,7}-\w{8,20}-\w{20,}",  # Vault, Tailscale
    r"[\w~.]{3}\dQ~[\w~.-]{31,34}",  # Microsoft Entra
    r"(?<![\w-]{2})eyJ[\w-]{10,}+\.[\w-]{10,}+(?:\.[\w-]*+){1,3}",  # JWT, signed or encrypted
)
_TOKEN = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})", re.ASCII)

# Secrets with no form of their own, known by what comes before them. The one group in each is the secret.
_IS = r"""["']?[ \t]{0,20}[:=][ \t]{0,20}["']?"""
_LABELLED = (
    r"bearer[ \t]{1,20}((?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,}=*)",  # With a digit: YOUR_ACCESS_TOKEN is no secret.
    rf"authorization{_IS}basic[ \t]{{1,20}}((?!authenticat)[a-z0-9+/]{{12,}}=*)",
    rf"(?:secret_?access_?key|session_?token|accountkey|sharedaccesskey){_IS}([a-z0-9+/]{{40,}}=*)",  # AWS, Azure
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})",
    r"://[^\s/:<>|?#\[]{0,128}:(?![*$%{])([^\s/<>|?#\[]{1,256})@",  # Not ***, $PASSWORD or {password}.
)
_AFTER_LABEL = re.compile(f"(?=[abhs:])(?:{'|'.join(_LABELLED)})", re.ASCII | re.IGNORECASE)

# A key may be quoted, be flattened to one line, or have its line breaks escaped, as in Google's JSON files.
_BREAK = r"(?:[\s>]|&gt;|\\[rn]){0,40}+"
_ARMOUR = r"-{{0,5}} ?{} (?:[A-Z0-9]{{1,12}} ){{0,3}}PRIVATE KEY(?: BLOCK)? ?-{{0,5}}"
_HEADER = rf"{_BREAK}(?:Proc-Type: \S{{1,20}}|DEK-Info: [\w,-]{{1,80}}|(?:Version|Comment): [^\n\\]{{0,200}})"
_BASE64 = "[A-Za-z0-9+/=]"
_KEY = re.compile(
    rf"(?P<begin>(?:{_ARMOUR.format('BEGIN')}|Private-Lines: \d{{1,3}})(?:{_HEADER}){{0,5}}{_BREAK})?"
    rf"{_BASE64}{{20,}}+(?:{_BREAK}{_BASE64}{{20,}}+)*+"
    rf"(?P<end>(?:{_BREAK}{_BASE64}{{1,19}}+){{0,2}}{_BREAK}{_ARMOUR.format('END')})?"
)


def mask_secrets(text: str) -> tuple[str, bool]:
    """The text with `MASK` for each secret, and whether it held any."""
    masked = text
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        # Either end will do, as pastes get cut. Base64 with neither is a certificate or a hash.
        masked = _KEY.sub(lambda found: MASK if found["begin"] or found["end"] else found[0], masked)
    masked = _AFTER_LABEL.sub(_keep_label, _TOKEN.sub(MASK, masked))
    return masked, masked != text


def _keep_label(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]
