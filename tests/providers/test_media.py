"""The placeholder picture and the tone, as real decoders see them."""

import io
import math
from array import array
from itertools import pairwise

import av
import pytest
from PIL import Image, ImageChops, ImageStat

from vidai_asgi.core.budget import Budget, OverBudget
from vidai_asgi.core.errors import ProviderError
from vidai_asgi.providers.rendering.media.pictures import image, video
from vidai_asgi.providers.rendering.media.sound import seconds_of, speech

PICTURES = ["png", "jpeg", "webp"]
SOUNDS = ["mp3", "opus", "aac", "flac", "wav", "mulaw"]
SIZES = ["1x1", "2x3", "9x8", "301x97", "250x333", "1x4096", "4096x1", "4096x17"]
FRAME, SKY, SUN, HILL = (71, 85, 105), (186, 224, 247), (253, 200, 70), (62, 140, 100)


def seen(file):
    return Image.open(io.BytesIO(file)).convert("RGB")


def difference(one, other):
    return max(ImageStat.Stat(ImageChops.difference(one, other)).mean)


def heard(file):
    """The samples, from -1 to 1, and their rate. A wrong checksum is an error."""
    samples, resampler = array("f"), av.AudioResampler("flt")
    with av.open(io.BytesIO(file)) as container:
        container.streams.audio[0].codec_context.options = {"err_detect": "crccheck+explode"}
        for packed in container.decode(audio=0):
            for frame in resampler.resample(packed):
                samples.frombytes(bytes(frame.planes[0])[: 4 * frame.samples])
    return samples, frame.sample_rate


def power(samples):
    return sum(sample * sample for sample in samples) / len(samples)


def leaves_the_loop(work, *arguments):
    budget = Budget()
    budget.charge_for(work, *arguments)
    return budget.is_long


@pytest.mark.parametrize("form", PICTURES)
def test_a_picture_is_a_framed_landscape(form):
    picture = seen(image("200x200", form))
    for place, colour in {(2, 100): FRAME, (40, 40): SKY, (144, 54): SUN, (72, 120): HILL}.items():
        assert picture.getpixel(place) == pytest.approx(colour, abs=12)


@pytest.mark.parametrize("size", ["600x200", "200x600"])
def test_the_sun_is_round_at_any_aspect(size):
    sun = seen(image(size)).getchannel("R").point(lambda red: red == SUN[0])
    left, top, right, bottom = sun.getbbox()
    assert (right - left, bottom - top) == (40, 40)


@pytest.mark.parametrize("form", PICTURES)
@pytest.mark.parametrize("size", SIZES)
def test_a_picture_has_the_size_asked_for(size, form):
    assert "{}x{}".format(*seen(image(size, form)).size) == size


@pytest.mark.parametrize("size", SIZES)
def test_a_webp_has_the_pixels_of_the_png(size):
    assert difference(seen(image(size, "webp")), seen(image(size, "png"))) == 0


@pytest.mark.parametrize("size", SIZES)
def test_a_jpeg_is_close_to_the_png(size):
    most = 16 if size in ("2x3", "9x8") else 4  # these two are all edges, which JPEG blurs
    assert difference(seen(image(size, "jpeg")), seen(image(size, "png"))) < most


@pytest.mark.parametrize(("form", "most"), [("png", 10_000), ("jpeg", 40_000), ("webp", 10_000)])
def test_a_picture_is_a_small_file(form, most):
    assert len(image("1024x1024", form)) < most


def test_a_video_shows_the_picture():
    frame = next(av.open(io.BytesIO(video("320x240"))).decode(video=0))
    assert difference(frame.to_image(), seen(image("320x240"))) < 3


def test_only_a_large_picture_leaves_the_loop():
    assert [leaves_the_loop(image, size, "webp") for size in (None, "2048x2048")] == [False, True]


@pytest.mark.parametrize("form", SOUNDS)
@pytest.mark.parametrize(("chars", "speed"), [(37, 1), (1, 4)])
def test_speech_lasts_as_long_as_seconds_of_says(form, chars, speed):
    samples, rate = heard(speech("a" * chars, form, speed))
    assert len(samples) / rate == pytest.approx(seconds_of("a" * chars, speed), abs=0.022)


@pytest.mark.parametrize("form", SOUNDS)
def test_speech_is_quiet_and_steady(form):
    samples, rate = heard(speech("a", form))
    tenth = rate // 10  # the first is left out, as decoders fade in
    levels = [10 * math.log10(power(samples[n * tenth : (n + 1) * tenth])) for n in range(1, 9)]
    assert levels == pytest.approx([-26] * 8, abs=1)


@pytest.mark.parametrize("form", SOUNDS)
def test_speech_is_near_500_hertz(form):
    samples, rate = heard(speech("a", form))
    half_a_second = samples[rate // 4 : 3 * rate // 4]
    crossings = sum((a < 0) != (b < 0) for a, b in pairwise(half_a_second))
    assert crossings == pytest.approx(500, abs=10)


def test_a_long_flac_has_the_samples_of_the_wav():
    text = "a" * 400  # enough frames for their numbers to take two bytes
    assert heard(speech(text, "flac")) == heard(speech(text, "wav"))


@pytest.mark.parametrize("form", ["pcm", "pcm16"])
def test_pcm_is_the_wav_without_its_header(form):
    assert speech("a", form) == speech("a", "wav")[44:]


def test_mulaw_is_one_byte_a_sample_at_8_khz():
    codec = av.open(io.BytesIO(speech("a", "mulaw"))).streams.audio[0].codec_context
    assert (codec.name, codec.sample_rate) == ("pcm_mulaw", 8000)


def test_an_unknown_format_of_speech_is_refused():
    with pytest.raises(ProviderError, match="must be one of: mp3"):
        speech("a", "midi")


@pytest.mark.parametrize(("chars", "seconds"), [(0, 1), (15, 1), (36, 2.4), (9000, 300)])
def test_a_second_says_fifteen_characters_within_limits(chars, seconds):
    assert seconds_of("a" * chars) == seconds


@pytest.mark.parametrize(("speed", "seconds"), [(0.25, 40), (2, 5), (4, 2.5)])
def test_speed_changes_the_length(speed, seconds):
    assert seconds_of("a" * 150, speed) == seconds


@pytest.mark.parametrize("speed", [None, 0, -1, 0.24, 4.1, math.nan, math.inf, "2", [2]])
def test_any_other_speed_counts_as_one(speed):
    assert seconds_of("a" * 150, speed) == 10


def test_slow_speech_keeps_to_the_limit():
    assert seconds_of("a" * 4000, 0.25) == 300


def test_only_long_speech_leaves_the_loop():
    assert [leaves_the_loop(speech, "a" * chars, "wav") for chars in (100, 1000)] == [False, True]


def test_speech_counts_against_the_budget_of_memory():
    with pytest.raises(OverBudget, match="memory"):
        Budget(scale=0.04).charge_for(speech, "a" * 4500, "wav")
