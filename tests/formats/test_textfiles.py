import pytest

from mediaqa.errors import InputError
from mediaqa.formats.textfiles import read_list, read_text
from mediaqa.limits import TEXT_BYTES

TEXT = "José paid €5 – “thanks”.\nDone\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_common_way_to_save_reads_alike(tmp_path, encoding, newline):
    path = tmp_path / "summary.txt"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_text(path, "summary") == TEXT


def test_a_windows_line_does_not_spoil_utf8(tmp_path):
    path = tmp_path / "summary.txt"
    path.write_bytes("Łukasz\n".encode() + "José".encode("cp1252"))
    assert read_text(path, "summary") == "Łukasz\nJosé"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04rest", "Word"),
        (b"%PDF-1.7", "PDF"),
        (b"{\\rtf1\\ansi Hello}", "RTF"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "audio"),
        (b"ID3\x04\0\0", "audio"),
        (bytes(range(256)), "binary"),
        (bytes(64), "binary"),
        ("Hello".encode("utf-16")[:-1], "cut off"),
        ("Клиент просит вернуть деньги".encode("cp1251"), "Save it as UTF-8"),
    ],
)
def test_other_files_are_refused_by_kind(tmp_path, content, cause):
    path = tmp_path / "notes.txt"
    path.write_bytes(content)
    with pytest.raises(InputError, match=rf"summary .*notes\.txt .*{cause}"):
        read_text(path, "summary")


def test_missing_folder_and_oversized(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "none.txt", "summary")
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path, "summary")
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(TEXT_BYTES.most + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_text(tmp_path / "big.txt", "summary")


def test_a_list_loses_its_dressing_but_no_value(tmp_path):
    path = tmp_path / "keep.txt"
    path.write_text(
        "Must keep:\n\n- BX-7741\n2) $9.50 \n• reference\n---\n-5\n#4417\n1.5 GB\n# Names\n#VIP\n",
        encoding="utf-8",
    )
    assert read_list(path, "list") == [
        *["BX-7741", "$9.50", "reference", "-5", "#4417", "1.5 GB", "#VIP"]
    ]
