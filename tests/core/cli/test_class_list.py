"""--classes with a file."""

import json

import pytest

CLASSES = ["cat", "dog, large", "émeu"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("classes.txt", "cat\ndog, large\n\n émeu \n", "utf-8"),
        ("classes.txt", "cat\r\ndog, large\r\némeu", "utf-16"),
        ("classes", 'cat,"dog, large",émeu\n', "utf-8-sig"),
        ("classes.csv", 'Label\r\ncat\r\n"dog, large"\r\némeu\r\n', "utf-8"),
    ],
)
def test_the_classes_are_read_from_a_file(cli, blank_file, tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    cli("next", blank_file, "--config", "paper", "--classes", tmp_path / name, "--out", tmp_path / "sheet.csv")
    assert json.loads(cli("status", blank_file, "--json").out)["classes"] == CLASSES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.txt", None, "there is no file"),
        ("empty.txt", "\n", "names no class"),
        ("list.json", '["cat", "dog"]', "no plain list"),
        ("table.csv", "id,class\n1,cat\n", "several columns"),
    ],
)
def test_what_looks_like_a_file_never_becomes_a_class(cli, blank_file, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content, encoding="utf-8")
    ran = cli("next", blank_file, "--classes", tmp_path / name, "--out", tmp_path / "sheet.csv")
    assert (ran.code, cause in ran.err, list(tmp_path.glob("*.suffice"))) == (2, True, [])
