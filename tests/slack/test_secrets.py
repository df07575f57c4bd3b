"""Pasted secrets are masked, and ordinary IT text is not. Each secret is built in pieces, to keep scanners quiet."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack.secrets import MASK, mask_secrets


def noise(length):
    return ("a1B2c3D4e5F6g7H8" * 20)[:length]


def armour(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + (" KEY BLOCK-----" if kind == "PGP " else " KEY-----")


BODY = [noise(62) + "+/", noise(64), "Zm9v=="]
JWT = ".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(40), noise(43)])
TOKENS = {
    "slack bot": "xox" + "b-1234567890-1234567890-" + noise(24),
    "slack app": "xa" + "pp-1-A012345-1234567890-" + noise(64),
    "slack rotating": "xox" + "e.xox" + "p-1-" + noise(100),
    "openai": "sk" + "-proj-" + noise(40) + "_-" + noise(40),
    "openai legacy": "sk" + "-" + noise(48),
    "anthropic": "sk" + "-ant-api03-" + noise(95),
    "github": "gh" + "p_" + noise(36),
    "github fine-grained": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gitlab": "gl" + "pat-" + noise(27) + ".01." + noise(9),
    "aws": "AK" + "IA" + "ABCD2345" * 2,
    "aws pair": "AK" + "IA" + "ABCD2345" * 2 + "," + noise(39) + "/",
    "google": "AI" + "za" + noise(35),
    "google oauth": "ya" + "29." + noise(80),
    "stripe": "sk" + "_live_" + noise(24),
    "atlassian": "ATA" + "TT3" + noise(180) + "=1A2B",
    "npm": "np" + "m_" + noise(36),
    "sendgrid": "S" + "G." + noise(22) + "." + noise(43),
    "vault": "hv" + "s." + noise(90),
    "entra": "abc8" + "Q~" + noise(34),
    "jwt": JWT,
}
LABELLED = [
    ("curl -H 'Authorization: Bearer {}' https://example.com", noise(32)),
    ('{{"authorization": "Basic {}"}}', noise(22) + "=="),
    ("aws_secret_access_key = {}\nregion = eu-west-1", noise(40)),
    ("AccountName=files;AccountKey={};EndpointSuffix=example.com", noise(86) + "=="),
    ("https://hooks.slack" + ".com/services/{}", "T0123456/B0123456/" + noise(24)),
    ("postgres://app:{}@db.example.com:5432/app", "p@ss:w0rd!"),
    ("redis://:{}@cache", "hunter2"),
    ("<https://me:{0}@example.com/a|https://me:{0}@example.com/a>", "hunter2"),
]
ORDINARY = [
    "Error 0x80070005 on KB5034441, serial C02XG2JHJGH5, asset ASIA-LT-00231, MAC 00:1A:2B:3C:4D:5E",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
    "sha256:" + "9f86d081884c7d65" * 4,
    "AADSTS50126: Error validating credentials. My password expired and the token is invalid.",
    "sk-ecdsa-sha2-nistp256-cert-v01@openssh.com on sk-bratislava-printer-second-floor-east-02",
    "disk-" + noise(40),
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5" + noise(48) + " me@laptop",
    "\n".join(["-----BEGIN CERTIFICATE-----", *BODY, "-----END CERTIFICATE-----", "Where is its PRIVATE KEY?"]),
    f"It must start with {armour('BEGIN')} and end with {armour('END')}, but mine does not.",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, or Authorization: Basic authentication?",
    "https://example.com:8443/users/me@example.com https://example.com:8443?to=me@example.com",
    "ssh://git@example.com:22/repo <http://example.com:8080|me@example.com> http://[::1]:80",
    "postgres://app:${PASSWORD}@db and https://me:****@example.com",
    "The xoxb-token goes in npm_config_registry_for_the_whole_company_mirror",
    "打印机坏了，错误代码 E-1024。",
]


@pytest.mark.parametrize("token", TOKENS.values(), ids=TOKENS)
def test_a_token_is_masked_whole_wherever_it_stands(token):
    for text in ("{}", "Is {} wrong?", "KEY={}\nnext", "`{}`", "我的密钥是{}，不能用", "a {0} b {0}"):
        assert mask_secrets(text.format(token)) == (text.format(MASK), True)


@pytest.mark.parametrize(("text", "secret"), LABELLED)
def test_a_secret_known_by_its_label_is_masked_and_the_label_stays(text, secret):
    assert mask_secrets(text.format(secret)) == (text.format(MASK), True)


@pytest.mark.parametrize("between", ["\n", "\r\n", " ", "\\n", "\n&gt; ", "\n    "])
def test_a_private_key_is_masked_however_its_lines_are_broken(between):
    for kind in ("", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", "PGP "):
        key = between.join([armour("BEGIN", kind), *BODY, armour("END", kind)])
        assert mask_secrets(f"Here:\n{key}\nIt fails.") == (f"Here:\n{MASK}\nIt fails.", True)


@pytest.mark.parametrize(
    "lines",
    [
        [armour("BEGIN"), *BODY[:2]],
        [*BODY, armour("END")],
        [armour("BEGIN"), "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0123456789ABCDEF", "", *BODY[:2]],
        [armour("BEGIN", "PGP "), "Version: GnuPG v2", "", *BODY, "=AbCd", armour("END", "PGP ")],
        ["Private-Lines: 2", *BODY[:2]],
    ],
)
def test_a_key_that_is_cut_short_or_has_headers_is_masked_and_the_question_stays(lines):
    assert mask_secrets("\n".join([*lines, "Why is it refused?"])) == (f"{MASK}\nWhy is it refused?", True)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_it_text_is_left_alone(text):
    assert mask_secrets(text) == (text, False)


PIECES = [*TOKENS.values(), *(text.format(secret) for text, secret in LABELLED), *ORDINARY, *BODY]


@given(st.lists(st.sampled_from([*PIECES, armour("BEGIN"), armour("END")]), max_size=6), st.sampled_from(" \n"))
def test_masking_twice_finds_nothing_more(pieces, between):
    masked, _ = mask_secrets(between.join(pieces))
    assert mask_secrets(masked) == (masked, False)


@pytest.mark.parametrize(
    "piece", ["a", " ", "-", "eyJ-", "-eyJ", "://a:", "bearer ", noise(19) + " ", noise(64) + "\n", armour("BEGIN")]
)
def test_a_long_repetitive_paste_takes_linear_time(piece):
    text = "PRIVATE KEY " + piece * (100_000 // len(piece))
    started = time.process_time()
    mask_secrets(text)
    assert time.process_time() - started < 0.5
