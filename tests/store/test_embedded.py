"""The embedded Redis, with real servers and real processes around them."""

import os
import platform
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Barrier

import pytest
import redis

from bot.errors import SetupError
from bot.store import embedded
from bot.store.embedded import embedded_redis
from tests.support.shared import ROOT

COMMAND = """
import pathlib, sys, redis
from bot.store.embedded import embedded_redis

with embedded_redis(pathlib.Path(sys.argv[1])) as url:
    try:
        print(url, flush=True)
        sys.stdin.read()
    except KeyboardInterrupt:
        redis.Redis.from_url(url).set("last", "words")
"""


@pytest.fixture
def command(tmp_path):
    """Another process that uses the server in `tmp_path` until its input closes, and the URL it got."""
    with subprocess.Popen(
        [sys.executable, "-c", COMMAND, tmp_path],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        yield process, process.stdout.readline().strip()


def ask(url, *words):
    with redis.Redis.from_url(url, decode_responses=True) as client:
        return client.execute_command(*words)


def pid(url):
    return ask(url, "INFO")["process_id"]


def answers(url):
    with suppress(redis.ConnectionError):
        return ask(url, "PING")
    return False


def is_running(process_id):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("name", ["a 数%20#?", "服务台 data " * 12], ids=["odd", "long"])
def test_data_outlives_the_server_in_any_folder(tmp_path, name):
    with embedded_redis(tmp_path / name) as url:
        ask(url, "SET", "ticket", "IT-1001")
        server = pid(url)
    eventually(lambda: not is_running(server))
    with embedded_redis(tmp_path / name) as url:
        assert ask(url, "GET", "ticket") == "IT-1001"


def test_the_server_is_private_and_forgets_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "xx_XX.UTF-8")
    wanted = {"port": "0", "appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    with embedded_redis(Path("data")) as url, redis.Redis.from_url(url) as client:
        assert client.config_get(*wanted) == wanted
    assert {path.stat().st_mode & 0o777 for path in (Path("data"), Path("data/redis"))} == {0o700}


def test_the_last_one_out_stops_it_not_the_first_one_in(tmp_path, command):
    first, first_url = command
    server = pid(first_url)
    with embedded_redis(tmp_path) as url:
        first.stdin.close()
        assert first.wait() == 0
        assert pid(url) == server
    eventually(lambda: not is_running(server))


def test_commands_that_start_and_leave_together_share_one_server(tmp_path):
    together = Barrier(4, timeout=10)

    def use(_):
        together.wait()
        with embedded_redis(tmp_path) as url:
            server = pid(url)
            together.wait()
        return server

    with ThreadPoolExecutor(4) as pool:
        [server] = set(pool.map(use, range(4)))
    eventually(lambda: not is_running(server))


def test_a_server_left_by_a_killed_command_is_adopted_and_stopped(tmp_path, command):
    parent, parent_url = command
    ask(parent_url, "SET", "ticket", "IT-1001")
    server = pid(parent_url)
    parent.kill()
    parent.wait()
    with embedded_redis(tmp_path) as url:
        assert (pid(url), ask(url, "GET", "ticket")) == (server, "IT-1001")
    eventually(lambda: not is_running(server))


def test_data_survives_when_everything_is_killed(tmp_path, command):
    parent, parent_url = command
    ask(parent_url, "SET", "ticket", "IT-1001")
    server = pid(parent_url)
    parent.kill()
    parent.wait()
    os.kill(server, signal.SIGKILL)
    assert (tmp_path / "redis/redis.sock").is_socket()
    with embedded_redis(tmp_path) as url:
        assert ask(url, "GET", "ticket") == "IT-1001"


def test_ctrl_c_leaves_the_server_up_for_work_in_flight(tmp_path, command):
    parent, parent_url = command
    assert os.getpgid(pid(parent_url)) != parent.pid
    os.killpg(parent.pid, signal.SIGINT)
    assert parent.wait() == 0
    with embedded_redis(tmp_path) as url:
        assert ask(url, "GET", "last") == "words"


def test_a_server_that_dies_comes_back_at_the_same_url(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "SET", "ticket", "IT-1001")
        server = pid(url)
        os.kill(server, signal.SIGKILL)
        eventually(lambda: not is_running(server) and answers(url))
        assert ask(url, "GET", "ticket") == "IT-1001"


def test_loading_is_waited_out_beyond_the_usual_patience(tmp_path, monkeypatch):
    with embedded_redis(tmp_path) as url:
        ask(url, "EVAL", "for n = 1, 12000 do redis.call('INCR', 'count') end", 0)
    slowly = ("--key-load-delay", "300")
    monkeypatch.setattr(embedded, "OPTIONS", embedded.OPTIONS + slowly)
    monkeypatch.setattr(embedded, "PATIENCE_SECONDS", 3)
    with embedded_redis(tmp_path) as url:
        assert ask(url, "GET", "count") == "12000"


def test_an_error_in_the_command_passes_through_and_stops_the_server(tmp_path):
    with pytest.raises(PermissionError), embedded_redis(tmp_path) as url:
        server = pid(url)
        raise PermissionError
    eventually(lambda: not is_running(server))


def test_a_corrupt_file_is_named_and_left_untouched(tmp_path):
    with embedded_redis(tmp_path) as url:
        ask(url, "SET", "ticket", "IT-1001")
    [file] = tmp_path.rglob("*.incr.aof")
    damaged = b"rubbish\r\n" + file.read_bytes()
    file.write_bytes(damaged)
    with pytest.raises(SetupError, match=f"{file.name}.*DATA_DIR"), embedded_redis(tmp_path):
        pass
    assert file.read_bytes() == damaged


def test_a_folder_that_cannot_be_made_names_the_setting(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match=r"Not a directory.*DATA_DIR"), embedded_redis(tmp_path / "file/in"):
        pass


def test_an_unsupported_platform_points_to_redis_url(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    with pytest.raises(SetupError, match=r"riscv64.*REDIS_URL"), embedded_redis(tmp_path):
        pass
