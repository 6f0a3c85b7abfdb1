import numpy as np
import pytest

from mrf import InputError
from mrf.levels import Levels, find_levels, training_levels

COUNTS = np.random.default_rng(0).normal(np.linspace(1000, 1400, 64), 10, (64, 64)).round()


def changed(where, value):
    image = COUNTS.copy()
    image[where] = value
    return image


@pytest.mark.parametrize(
    "image",
    [
        changed((5, 5), 65535),
        changed((slice(0, 3), 7), [0, 40000, 65535]),
        changed(np.s_[:20, 20:40], -9999),
        changed(np.s_[:4, :4], np.nan),
        np.ma.masked_greater(changed(np.s_[:9, :9], 50 * COUNTS[:9, :9]), 2000),
    ],
    ids=["hot pixel", "several defects", "no-data value", "NaN", "masked"],
)
def test_defects_do_not_move_the_levels(image):
    levels = find_levels([image])
    assert (levels.black, levels.white) == pytest.approx((980, 1420), abs=10)


def test_a_star_counts_though_it_is_rare():
    sky = np.random.default_rng(0).normal(100, 5, (200, 200))
    sky[50:52, 60:62] += 3000
    assert find_levels([sky]).white == pytest.approx(3100, abs=20)


def test_the_sensor_clips_where_values_pile_up():
    assert (find_levels([COUNTS]).low, find_levels([COUNTS]).high) == (-np.inf, np.inf)
    levels = find_levels([COUNTS.clip(1010, 1390)])
    assert (levels.low, levels.high) == (1010, 1390)
    assert find_levels([COUNTS.clip(1010, 1390)], clipped=False).high == np.inf
    assert find_levels([COUNTS.clip(max=1390), COUNTS]).high == np.inf


def test_frames_share_levels_in_any_order_and_blank_ones_do_not_count():
    frames = [COUNTS, COUNTS[:30, :9] + 900, np.zeros((8, 8))]
    levels = find_levels(iter(frames))
    assert levels == find_levels(reversed(frames))
    assert levels.black == find_levels(frames[:1]).black
    assert levels.white == find_levels(frames[1:2]).white


@pytest.mark.parametrize(
    ("image", "data_range", "expected"),
    [
        (np.uint8([[3, 9]]), None, Levels(0, 255, 0, 255)),
        (np.uint16([[3, 9]]), 4095, Levels(0, 4095, 0, 4095)),
        (np.int16([[3, 9]]), 4095, Levels(0, 4095, 0, 4095)),
        (np.int16([[-3, 9]]), 4095, Levels(0, 4095)),
        (np.float32([[0.3, 0.9]]), 1, Levels(0, 1)),
    ],
)
def test_eight_bits_and_stated_ranges_are_not_measured(image, data_range, expected):
    assert find_levels([image], data_range) == expected


def test_training_measures_all_but_grey_levels(photograph):
    for grey in photograph, photograph.astype(np.uint16):
        assert training_levels([grey]) == Levels(0, 255)
    for other in photograph / 255, photograph.astype(np.uint16) + 300:
        assert training_levels([other]) == find_levels([other])


@pytest.mark.parametrize("planes", [[], 3, [np.full((4, 4), np.nan)], [np.zeros(4)], ["a.png"]])
def test_bad_planes_are_refused(planes):
    with pytest.raises(InputError):
        find_levels(planes)
