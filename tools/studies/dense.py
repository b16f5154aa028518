"""dense: the shipped describer, fine-tuned on one camera's palms and on another's fingers."""

from studies import casia
from studies.study import Bench, Findings, beats, percent
from veingate_models.methods.dense import METHOD

_FINGERS = "finger-sdumla"


def palm(bench: Bench) -> Findings:
    return _study(bench, "palm", casia.COLLECTION, casia.LEARNING, casia.KEPT_BACK, casia.UNSEEN)


def finger(bench: Bench) -> Findings:
    """Six fingers a person, so these are whole people."""
    return _study(bench, "finger", _FINGERS, slice(0, 48), slice(48, 66), slice(120, None))


def _study(bench: Bench, modality: str, collection: str, *parts: slice) -> Findings:
    hands = bench.hands(collection, METHOD, modality)
    learning, kept_back = ([hand for hand in hands[part] if hand.paths] for part in parts[:2])
    tuned = bench.train("tuned", METHOD, modality, learning, kept_back)
    names = [hand.name for hand in hands[parts[2]]]
    ours, shipped = (bench.unseen(name, modality, collection, names) for name in ("tuned", None))
    return Findings(
        title=f"dense, {modality}",
        paper="–",
        ours="–",
        section=[
            f"The default training on {len(learning)} {modality}s of `{collection}`: "
            f"{tuned['epochs']:.0f} epochs in {tuned['minutes']:.1f} minutes of one core. On the "
            f"{len(kept_back)} kept back, the EER went from {percent(tuned['shipped_eer'])} to "
            f"{percent(tuned['eer'])}, and {tuned['share_of_tuning_kept']:.0%} of the tuning was "
            f"kept. On unseen people its EER {beats(ours.eer, shipped.eer)} that of its control, "
            f"the shipped model, and the door refuses {ours.door.refused} members against "
            f"{shipped.door.refused}."
        ],
        bundle="tuned",
        modality=modality,
        collection=collection,
        unseen=ours,
        shipped=shipped,
    )
