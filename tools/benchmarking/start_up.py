"""A fresh process loads the models and stored hands, searches once, and reports time and memory."""

import json
import re
import sys
import time
from pathlib import Path

from veingate import Recognizer

recognizer = Recognizer(**json.loads(sys.argv[1]))
gallery = recognizer.gallery()
with Path(sys.argv[2]).open() as stored:
    for number, line in enumerate(stored):
        templates = [recognizer.load(bytes.fromhex(each)) for each in line.split()]
        gallery.add(str(number), templates)
gallery.identify(templates[0])
# getrusage would report the parent's peak, which survives exec.
status = Path("/proc/self/status")
peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
print(json.dumps([time.time(), int(peak[1]) / 1024 if peak else 0]))
