"""The checked config, and the names of the files that the stages share."""

import time
from typing import NamedTuple

from mrf.errors import InputError
from plan.beyond import find_beyond
from plan.config import checked
from plan.fingerprint import file_digest, fingerprint
from plan.jobs import RUN_STAGE, batches, call, slug
from plan.methods import BEST, find_methods, require_model
from plan.photographs import choose, find_photographs
from plan.provenance import record_run
from plan.supervision import failures, release_stale_locks
from plan.training import find_models, find_variants, variant_stems

RUNNER = [sys.executable, str(WORKFLOW / "run_stage.py")]
STARTED = time.time()

#: What `all` makes. Each stage adds its files.
TARGETS = []


class Section(NamedTuple):
    """A part of the report: paragraphs, then `tables` by name, then `figures` by their stems."""

    title: str
    tables: list = []
    figures: list = []
    paragraphs: list = []


class Rate(NamedTuple):
    """A CSV file of whole-image likelihoods, and the archive of the images that it scores."""

    dataset: str
    scores: str
    images: str


#: The report's sections after those on the paper, by anchor. Any rule file may add to these three.
SECTIONS = {}
#: Files with further rows of claims.csv.
CLAIM_PARTS = []
#: The whole-image rates in densities.csv.
DENSITY_RATES = []

try:
    if not workflow.overwrite_configfiles:
        raise InputError("no config is given: add, for example, --configfile config/demo.yaml")
    config.update(checked(config))
    NAME = slug(config.setdefault("name", Path(workflow.overwrite_configfiles[0]).stem))
    if NAME.lower() == "reference":
        raise InputError("results/reference is the committed run: give the config another `name`")
    RESULTS = f"results/{NAME}"

    PHOTOGRAPHS = {
        split: find_photographs(split, section) for split, section in config["images"].items()
    }
    TEST_IMAGES = list(PHOTOGRAPHS["test"].files)
    SUBSETS = {
        section: choose(config[section].get("images"), TEST_IMAGES, f"{section}.images")
        for section in ("ablation", "restoration")
        if section in config
    }
    MODELS = find_models(config["models"])
    VARIANTS = find_variants(config)
    LISTED_METHODS = find_methods(config, RESULTS)
    BEYOND = find_beyond(config, RESULTS)
    if "restoration" in config:
        RESTORATION_MODEL = require_model(config["restoration"]["model"], config, RESULTS)
except InputError as error:
    raise WorkflowError(str(error)) from None

#: The reproduction's models, and the one that goes beyond it.
TRAINED = MODELS | ({BEST: BEYOND.best} if BEYOND else {})
MODELS_BY_SLUG = {slug(name): name for name in TRAINED}
VARIANT_STEMS = variant_stems(MODELS, VARIANTS)
METHODS = {name: method for name, method in LISTED_METHODS.items() if not method.skipped}
ALL_METHODS = METHODS | (BEYOND.methods if BEYOND else {})
METHODS_BY_SLUG = {slug(name): name for name in ALL_METHODS}
SKIPPED = {name: method.skipped for name, method in LISTED_METHODS.items() if method.skipped}
CONDITIONS = [
    (protocol, sigma)
    for protocol in config["denoising"]["protocols"]
    for sigma in config["denoising"]["sigmas"]
]
BATCHES = batches(TEST_IMAGES, config["denoising"]["batch"])
TRAINING_IMAGES = f"{RESULTS}/data/{'patches' if 'patches' in config else 'train'}.npz"
#: The scores of `denoising.methods`, which do not wait for the stage `beyond`.
LISTED_SCORES = f"{RESULTS}/scores/listed.csv"
NOTE = (
    ""
    if PHOTOGRAPHS["test"].is_test_set_of_paper
    else f"Not the paper's results: the run {config['name']} does not use its 68 test images."
)

if workflow.is_main_process:
    release_stale_locks()


wildcard_constraints:
    protocol="8bit|float",
    sigma=r"[0-9.]+(?:e-[0-9]+)?",
    batch=r"[0-9]+",
    model=r"[^/]+",
    method=r"[^/]+",


onstart:
    record_run(Path(RESULTS, "run.json"), config)


onerror:
    for message in failures(Path(RESULTS, "logs"), since=STARTED):
        logger.error(message)


def photographs_file(split):
    return f"{RESULTS}/data/{split}.npz"


def model_file(name):
    return f"{RESULTS}/models/{slug(name)}.json"


def history_file(name):
    return f"{RESULTS}/models/{slug(name)}.history.csv"


def variant_model_file(variant, seed):
    return f"{RESULTS}/{VARIANT_STEMS[variant, seed]}.json"


def variant_history_file(variant, seed):
    return f"{RESULTS}/{VARIANT_STEMS[variant, seed]}.history.csv"


def noisy_file(protocol, sigma):
    return f"{RESULTS}/noisy/{protocol}-{sigma:g}.npz"


def restored_file(method, image, protocol, sigma):
    batch = TEST_IMAGES.index(image) // config["denoising"]["batch"]
    return f"{RESULTS}/denoised/{protocol}-{sigma:g}/{slug(method)}/{batch}.npz"


def score_file(protocol, sigma, method):
    return f"{RESULTS}/scores/{protocol}-{sigma:g}/{slug(method)}.csv"


def score_files(methods):
    return [score_file(*condition, method) for condition in CONDITIONS for method in methods]


def table_files(name):
    """The outputs of a rule that writes a table in its three formats."""
    return {suffix: f"{RESULTS}/tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")}
