import gzip
import zipfile

import pytest

from oddsmith import api
from oddsmith.datasheets.sources.archives import parse_xml, unpack
from oddsmith.datasheets.sources.detect import read_files, read_source
from oddsmith.errors import InputError, LimitError
from tests.importing.invented import bsdata, tarred, written, zipped

FILES = bsdata("10e")
PACKED = {
    "zip": zipped(FILES),
    "tar": tarred(FILES, ""),
    **{kind: tarred(FILES, kind) for kind in ("gz", "xz", "bz2")},
    "catz": zipped({f"{name}z": zipped({name: raw}) for name, raw in FILES.items()}),
    "litter": zipped(FILES | {"__MACOSX/._host.cat": b"\0\5", ".github/ci.yml": b"on: x"}),
}
LAUGHS = b'<!DOCTYPE c [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><catalogue name="&b;"/>'


@pytest.mark.parametrize("kind", PACKED)
def test_an_archive_is_known_by_its_content(kind, tmp_path):
    folder = written(tmp_path, {"download": PACKED[kind]})
    assert read_source(folder / "download")[0].datasheets == read_files(FILES, "")[0].datasheets


@pytest.mark.parametrize("kind", ["zip", "gz", "xz", "bz2"])
def test_every_truncation_is_refused(kind):
    raw = PACKED[kind]
    for length in range(8, len(raw), 37):
        with pytest.raises(InputError, match="cut short or damaged"):
            unpack(raw[:length], "download")


def test_a_tar_cut_between_two_files_is_refused():
    with pytest.raises(InputError, match="cut short"):
        unpack(tarred({"a": b"1", "b": b"2"}, "")[:1024], "download")


def bad_files():
    zeros = bytes(20_000_000)
    return {
        "zip bomb": ("a.zip", zipped({"a.cat": zeros}), "zip bomb"),
        "gzip bomb": ("a.tgz", gzip.compress(zeros, 6), "zip bomb"),
        "nested bomb": ("a.zip", zipped({"a.catz": zipped({"a.cat": zeros})}), "zip bomb"),
        "xlsx bomb": ("a.xlsx", zipped({"xl/a.xml": zeros}), "zip bomb"),
        "bzip2 in zip": ("a.zip", zipped(FILES, zipfile.ZIP_BZIP2), "unusual compression"),
        "entities": ("a.cat", LAUGHS, "entities"),
        "UTF-16 entities": ("a.cat", LAUGHS.decode().encode("utf-16"), "entities"),
        "xlsx entities": ("a.xlsx", zipped({"xl/workbook.xml": LAUGHS}), "entities"),
        "up": ("a.zip", zipped(FILES | {"../up.txt": b""}), "leaves the archive"),
        "up on Windows": ("a.tgz", tarred({"a\\..\\..\\b.cat": b""}), "leaves the archive"),
        "absolute": ("a.tgz", tarred({"/b.cat": b""}), "leaves the archive"),
        "drive": ("a.zip", zipped({"C:b.cat": b""}), "leaves the archive"),
        "link": ("a.tgz", tarred({"a.cat": "a.cat"}), "is a link"),
        "cut XML": ("a.cat", FILES["host.cat"][:-40], "cut short"),
        "cut JSON": ("a.json", bsdata()["host.json"][:-40], "cut short"),
        "deep JSON": ("a.json", b'{"catalogue":' + b"[" * 200_000, "nested too deeply"),
        "empty": ("a.cat", b"", "cut short"),
        "empty JSON": ("a.zip", zipped(bsdata() | {"host.json": b""}), "cut short"),
        "a picture": ("a.png", b"\x89PNG", "no datasheets"),
    }


BAD = bad_files()


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_refused_by_name_and_changes_nothing(case, tmp_path, store):
    name, raw, message = BAD[case]
    written(tmp_path, {name: raw})
    with pytest.raises(InputError, match=message) as refusal:
        api.import_datasheets({"path": tmp_path / name}, store)
    assert name in str(refusal.value)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_deep_xml_is_refused():
    with pytest.raises(LimitError, match="nested"):
        parse_xml(b"<a>" * 5000 + b"</a>" * 5000, "a.ros")


@pytest.mark.parametrize("target", [".", "..", "loop"])
def test_a_cycle_of_folder_links_is_refused(target, tmp_path):
    folder = written(tmp_path / "data", FILES)
    try:
        (folder / "loop").symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("this system does not allow links")
    with pytest.raises(InputError, match="loop"):
        read_source(folder)
