"""What the report of a run is made from."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrf_workflow.shared.planning.fingerprint import file_digest

if TYPE_CHECKING:
    from mrf_workflow.plan import Plan

TEMPLATES = Path(__file__).parent / "templates"

# More close-ups than the paper has test images would take the page past 6 MB.
_MOST_CLOSE_UPS = 68

_TITLES = {
    "paper": "How well do filter-based MRFs model natural images?",
    "chapter": "Density models of natural images",
    "priors": "Priors beyond Gao & Roth's",
    "leaderboard": "A leaderboard of image restoration",
}


def templates_digest() -> list[str]:
    return [file_digest(path) for path in sorted(TEMPLATES.glob("report.*"))]


def report_inputs(plan: Plan) -> dict[str, Any]:
    """Return the files that `write_report` reads."""
    files = plan.files
    inputs: dict[str, Any] = {
        "claims": files / "claims.csv",
        "tables": [files.table(name)["md"] for name in _tables(plan)],
        "figures": list(map(files.figure, plan.figures)),
        "remarks": [files / f"captions/{stem}.txt" for stem in plan.figures],
    }
    if plan.methods:
        inputs["scores"] = files.listed_scores
        inputs["archives"] = [
            archive
            for image in plan.test_images[:_MOST_CLOSE_UPS]
            for archive in (
                files.photographs("test"),
                plan.shown_noisy,
                *(plan.restored(name, image) for name in _close_up_methods(plan)),
            )
        ]
    return inputs


def report_settings(plan: Plan) -> dict[str, Any]:
    """Return the other arguments of `write_report`."""
    lead = next((stem for stem, plot in plan.figures.items() if plot.lead), None)
    placed = {stem: plot.section for stem, plot in plan.figures.items() if stem != lead}
    only_a_board = plan.leaderboard and not (plan.methods or plan.models)
    settings = {
        "title": _TITLES[plan.config.get("study", "leaderboard" if only_a_board else "paper")],
        "name": plan.config["name"],
        "note": plan.note,
        "table_names": _tables(plan),
        "captions": {stem: (plot.title, plot.caption) for stem, plot in plan.figures.items()},
        "lead": lead,
        "sections": {
            anchor: asdict(section) | {"figures": [s for s in placed if placed[s] == anchor]}
            for anchor, section in plan.sections.items()
        },
    }
    if plan.methods:
        settings["comparison"] = {
            "protocol": plan.shown_condition[0],
            "sigma": plan.shown_condition[1],
            "reference": plan.reference_method,
            "images": plan.test_images[:_MOST_CLOSE_UPS],
            "titles": ["Original", "Noisy", *_close_up_methods(plan)],
        }
    return settings


def _tables(plan: Plan) -> list[str]:
    return [name for section in plan.sections.values() for name in section.tables]


def _close_up_methods(plan: Plan) -> list[str]:
    return list(dict.fromkeys([plan.best_mrf, plan.reference_method, *plan.methods]))[:2]
