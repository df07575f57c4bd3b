"""Every client goes through `HTTPS_PROXY` and trusts a private certificate authority."""

import ssl
from urllib.parse import urlsplit

import pytest
import trustme

from bot.errors import SetupError
from tests.support.office import open_office
from tests.support.people import eventually
from tests.support.relay import Proxy


@pytest.fixture
async def office(redis_url, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    async with open_office(redis_url, tmp_path, ssl=tls) as office:
        yield office


@pytest.mark.parametrize("no_proxy", ["", "127.0.0.1"])
async def test_slack_its_socket_and_the_model_honour_the_proxy_settings(office, monkeypatch, no_proxy):
    async with Proxy() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        await office.start(ssl_cert_file=office.folder / "ca.pem", no_proxy=no_proxy)
        await office.alice.dm("hello")
        await office.alice.waits_for("OK.")
        ports = {urlsplit(url).port for url in (office.slack.url, office.model.url)}
        assert proxy.ports == (set() if no_proxy else ports)
        proxy.cut()

        async def only_a_direct_socket_is_left():
            return (await office.get("/readyz"))[0] == (200 if no_proxy else 503)

        await eventually(only_a_direct_socket_is_left)
        await office.stop()


async def test_an_unknown_authority_is_not_trusted(office):
    with pytest.raises(SetupError, match="SSL_CERT_FILE"):
        await office.start()
