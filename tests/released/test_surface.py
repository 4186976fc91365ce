"""A program written against the last release keeps working."""

import json
from pathlib import Path

from released.surface import surface

RELEASED = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))


def test_every_name_takes_the_arguments_that_it_took():
    today = surface()["python"]
    for name, arguments in RELEASED["python"].items():
        positional = [each for each in arguments if each[1] != "KEYWORD_ONLY"]
        assert today[name][: len(positional)] == positional, name
        assert all(each in today[name] for each in arguments), name
        assert all(each in arguments or each[2] != "required" for each in today[name]), name


def test_every_flag_config_key_component_and_setting_is_still_there():
    today = surface()["names"]
    for owner, names in RELEASED["names"].items():
        assert set(names) <= set(today[owner]), owner


def test_every_json_key_is_still_there(cli, labelled_file):
    cli("label", labelled_file, "--config", "paper")
    commands = {
        "inspect": [labelled_file],
        "status": [labelled_file],
        "simulate": [labelled_file, "--truth", "label", "--max-questions", 2, "--config", "paper"],
        "plugins": [],
    }
    printed = {name: json.loads(cli(name, *arguments, "--json").out) for name, arguments in commands.items()}
    for place, keys in RELEASED["json"].items():
        command, _, listed = place.partition(" ")
        assert set(keys) <= set(printed[command][listed][0] if listed else printed[command]), place
