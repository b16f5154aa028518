"""Rendered frames and their templates, made once for all tests."""

from functools import cache

from veingate import Recognizer
from veingate.simulation.hands import render_hand

frame = cache(render_hand)
recognizer = cache(Recognizer)


@cache
def template(modality, identity, take):
    return recognizer(modality).extract(frame(modality, identity, take))


@cache
def crop(modality, identity, take):
    return recognizer(modality).look(frame(modality, identity, take)).crop
