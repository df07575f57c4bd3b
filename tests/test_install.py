"""Deskhand runs when installed outside the checkout."""

import subprocess
import sys

import pytest

from tests.support.shared import ROOT

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "-q", *map(str, arguments)], check=True)


def from_wheel(folder):
    uv("build", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def from_git(_folder):
    return f"deskhand @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [from_wheel, from_git])
async def test_an_installed_copy_answers_and_posts_a_card(closed_office, tmp_path, package):
    venv = tmp_path / "venv"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, "-c", ROOT / "requirements.txt", package(tmp_path))
    closed_office.program = [venv / "bin" / "deskhand"]
    await closed_office.serve()
    wei = closed_office.hire("Wei", locale="zh-CN")
    await wei.click(await closed_office.card_for(wei, "create_ticket", title="鼠标", description="坏了"))
    await wei.waits_for("已创建 IT-1001")
