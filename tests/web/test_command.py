import json
import re
import shutil

import pytest
import segno

from oddsmith import cli
from oddsmith.errors import InputError
from oddsmith.web import network


def drawn_modules(text):
    """The light modules of a code that is drawn in half blocks."""
    rows = [[c in half for c in line] for line in text.splitlines() for half in ("▀█", "▄█")]
    return [row for row in rows if row]


def test_the_qr_code_is_that_of_the_address():
    url = network.url("127.0.0.1", 8040)
    expected = [[not dark for dark in row] for row in segno.make_qr(url).matrix_iter(border=2)]
    assert drawn_modules(network.qr_code(url, "utf-8"))[: len(expected)] == expected


def test_the_qr_code_suits_a_console_without_half_blocks():
    assert re.fullmatch(r"(\x1b\[\d+m| |\n)+", network.qr_code("http://127.0.0.1/", "cp1252"))


@pytest.mark.parametrize("addresses", [[], ["127.0.0.1", "169.254.3.4"], ["8.8.4.4"]])
def test_only_a_private_address_is_a_home_network(addresses):
    with pytest.raises(InputError, match="no home network"):
        network.home_address(addresses)


def test_a_loopback_server_has_only_loopback_names():
    assert network.host_names(["127.0.0.1"]) == {"127.0.0.1", "localhost", "::1"}
    assert "192.168.1.20" in network.host_names(["127.0.0.1", "192.168.1.20"])


def test_lan_adds_the_home_address_and_nothing_else_does(monkeypatch):
    asked = []

    def listen(hosts, port):
        asked.append(hosts)
        raise InputError("not listening.")

    monkeypatch.setattr(network, "own_addresses", lambda: ["172.17.0.1", "192.168.1.20"])
    monkeypatch.setattr(network, "listen", listen)
    cli.run(["app"])
    cli.run(["app", "--lan"])
    assert asked == [["127.0.0.1"], ["127.0.0.1", "192.168.1.20"]]


def test_a_port_in_use_is_one_message(capsys):
    with network.listen(["127.0.0.1"], 0)[0] as taken:
        assert cli.run(["app", "--port", str(taken.getsockname()[1])]) == 2
    assert "Try another --port" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["", "index.html"])
def test_export_writes_over_nothing_of_the_users(tmp_path, capsys, name):
    (tmp_path / "index.html").write_text("mine")
    assert cli.run(["app", "--export", str(tmp_path / name)]) == 2
    assert "Name a new folder" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.slow
def test_exporting_again_replaces_only_the_earlier_export(site, catalogue, tmp_path):
    folder = shutil.copytree(site, tmp_path / "again")
    manifest = folder / "oddsmith-site.json"
    files = json.loads(manifest.read_text())["files"]
    manifest.write_text(json.dumps({"files": [*files, "old.js", "../outside"]}))
    for name in ("old.js", "CNAME", "../outside"):
        (folder / name).touch()
    assert cli.run(["app", "--export", str(folder), "--db", str(catalogue.path)]) == 0
    held = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    assert held == {*json.loads(manifest.read_text())["files"], "CNAME"}
    assert (tmp_path / "outside").exists()
