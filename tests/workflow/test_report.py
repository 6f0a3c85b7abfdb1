"""The figures and the page, of the smoke run and of a user's own."""

import base64
import io
from html.parser import HTMLParser

import numpy as np
import yaml
from PIL import Image

from mrf_workflow.shared.data.archives import read_images
from mrf_workflow.shared.reporting.sheets import read_csv


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag} | dict(attributes))

    def handle_data(self, text):
        self.texts.append(text.strip())

    def values(self, attribute):
        return [element[attribute] for element in self.elements if attribute in element]


def test_smoke_run_draws_all_seven_figures(smoke):
    stems = {f"figure{number}" for number in ("1", "2a", "2b", "3", "4", "5", "6", "7")}
    for suffix in ("png", "pdf"):
        assert stems <= {path.stem for path in smoke.results.glob(f"figures/*.{suffix}")}


def test_page_holds_everything_and_needs_no_other_file(smoke):
    page = Page(smoke.results / "report.html")
    assert set(read_csv(smoke.results / "claims.csv").claim) <= set(page.texts)
    assert {"table1", "ablation", "restoration", "statistics", "images"} <= set(page.values("id"))
    sections = [element["id"] for element in page.elements if element["tag"] == "section"]
    assert sections[0] == "findings"
    assert set(page.values("href")) <= {f"#{name}" for name in page.values("id")}
    assert all(source.startswith("data:image/") for source in page.values("src"))
    assert any(text.startswith("Not the paper's results") for text in page.texts)
    assert not {"holds", "fails"} & set(page.texts)


def test_close_ups_are_of_the_method_that_they_name(smoke):
    page = Page(smoke.results / "report.html")
    (element,) = (item for item in page.elements if item.get("alt") == "astronaut: pcd-3x3-8")
    shown = Image.open(io.BytesIO(base64.b64decode(element["src"].partition(",")[2])))
    restored = read_images(smoke.results / "denoised/8bit-25/pcd-3x3-8/0.npz")["astronaut"]
    np.testing.assert_array_equal(shown.convert("L"), restored.clip(0, 255).round())


def test_a_users_own_names_stay_text_in_a_run_whose_only_model_is_gated(project):
    smoke = yaml.safe_load(project.config.read_bytes())
    name, image = r"<script>$\frac_{$|*a*", '"><i onload=x>[a](b)'
    (project.folder / "photos").mkdir()
    pixels = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)
    Image.fromarray(pixels).save(project.folder / f"photos/{image}.png")
    config = {
        "images": {"train": {"source": "photos"}, "test": {"source": "photos"}},
        "models": {name: smoke["beyond"]["best"]},
        "ablation": {"base": name, "seeds": [0], "quality": "fast"},
        "denoising": {"methods": [name], "quality": "fast"},
        "statistics": smoke["statistics"] | {"models": []},
    }
    project.config = project.folder / "own.yaml"
    project.config.write_text(yaml.safe_dump(config), encoding="utf-8")

    project.run("report")

    page = Page(project.folder / "results/own/report.html")
    assert not {"i", "em"} & set(page.values("tag"))
    assert page.values("tag").count("script") == 1
    assert name in page.texts
    ablation = read_csv(project.folder / "results/own/ablation.csv")
    assert np.isfinite(ablation[["psnr", "kl"]]).all(axis=None)
    assert f"{image}: Noisy" in page.values("alt")
    assert "not measured" not in set(read_csv(project.folder / "results/own/claims.csv").verdict)
