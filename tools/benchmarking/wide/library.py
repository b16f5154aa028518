"""The Python library."""

from collections.abc import Iterator

from benchmarking.wide.stopwatch import Timing, call
from benchmarking.wide.workload import Workload
from veingate import Recognizer
from veingate.recognition.images import read_image
from veingate.simulation.hands import synthetic_templates


def time_all(work: Workload) -> Iterator[tuple[str, Timing]]:
    yield "Recognizer()", call(lambda: Recognizer(work.modality), 3)
    recognizer, path = Recognizer(work.modality), work.folder / "frame.png"
    frame = read_image(path)
    probe = recognizer.extract(frame)
    yield "extract, an array", call(lambda: recognizer.extract(frame), 10)
    yield "extract, a file", call(lambda: recognizer.extract(path), 10)
    yield "compare", call(lambda: recognizer.compare(probe, probe), 20)
    yield "bytes and load", call(lambda: recognizer.load(bytes(probe)), 20)

    hands, gallery = list(synthetic_templates(recognizer, 50, seed=0)), recognizer.gallery()
    labels = [str(number) for number in range(work.people)]
    yield "add everybody", call(lambda: [gallery.add(n, hands[int(n) % 50]) for n in labels])
    yield "identify, the first time", call(lambda: gallery.identify(probe))
    yield "identify", call(lambda: gallery.identify(probe), 10)
    yield "verify", call(lambda: gallery.verify("0", probe), 10)
    yield (
        "replace, then identify",
        call(lambda: (gallery.add("0", [probe]), gallery.rank(probe)), 5),
    )
    yield "remove everybody", call(lambda: [gallery.remove(label) for label in labels])
