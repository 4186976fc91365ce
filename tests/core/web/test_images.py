"""Pictures, as a person sees them."""

import io

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from core.web.pages import COSTS, QUICK, press, sees, shown
from helpers import write_csv

pytestmark = pytest.mark.slow

FLAGS = ("--classes", "light,dark", "--features", "pixels", *COSTS, *QUICK)
COLOURS = {f"ü #{number} & 50%.png": (40 * number, 200 - 30 * number, 90) for number in range(6)}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, colour in COLOURS.items():
        Image.new("RGB", (64, 48), colour).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


def sees_picture(page, colour):
    picture = page.locator("#cells img")
    expect(picture).to_have_js_property("naturalWidth", 64)
    expect(picture).to_be_in_viewport(ratio=0.99)
    screen = Image.open(io.BytesIO(picture.screenshot())).convert("RGB")
    assert screen.getpixel((screen.width // 2, screen.height // 2)) == pytest.approx(colour, abs=4)


def test_a_folder_shows_each_rows_picture_or_says_that_it_cannot(serve, open_page, folder):
    page, colours = open_page(serve(folder, *FLAGS)), list(COLOURS.values())
    sees_picture(page, colours[shown(page) - 1])
    page.route("**/image/**", lambda route: route.abort())
    press(page, "1")
    sees(page, "#cells", "This image did not load")
    page.unroute("**/image/**")
    page.get_by_role("button", name="Try again").click()
    sees_picture(page, colours[shown(page) - 1])


def test_a_wide_table_shows_the_picture_that_its_last_column_names(serve, open_page, folder):
    table = pd.DataFrame({f"x{number}": range(6) for number in range(30)})
    path = write_csv(folder.parent / "t.csv", table.assign(photo=[f"photos/{name}" for name in COLOURS]))
    page = open_page(serve(path, *FLAGS))
    sees_picture(page, list(COLOURS.values())[shown(page) - 2])
