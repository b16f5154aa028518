"""Prints the seconds that MediaPipe Hands takes merely to find the hand in each saved frame.

It runs in an environment of its own: pip install mediapipe==0.10.14 "numpy<2"
"""

import json
import sys
import time

import mediapipe
import numpy as np

finder = mediapipe.solutions.hands.Hands(
    static_image_mode=True, max_num_hands=1, model_complexity=0
)
frames = [np.dstack([frame.astype(np.uint8)] * 3) for frame in np.load(sys.argv[1]).values()]
finder.process(frames[0])
seconds = []
for frame in frames:
    started = time.perf_counter()
    finder.process(frame)
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds))
