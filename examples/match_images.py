"""Matches the ORB points of two pictures and draws the pairs that fit one homography.

usage: python match_images.py FIRST SECOND DRAWING
"""

import sys
from typing import Any

import cv2

import keenpoint as kp


def read(path: str) -> Any:
    image = cv2.imread(path)
    if image is None:
        sys.exit(f"cannot read {path}")
    return image


if len(sys.argv) != 4:
    sys.exit(__doc__)
images = [read(path) for path in sys.argv[1:3]]
first, second = kp.orb(images, color="bgr")

matcher = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True)
matches = matcher.match(first.descriptors, second.descriptors) if first and second else []
if len(matches) < 4:
    sys.exit("too few matches")
source = first.xy[[match.queryIdx for match in matches]]
target = second.xy[[match.trainIdx for match in matches]]
homography, fits = cv2.findHomography(source, target, cv2.RANSAC, 3)
good = [match for match, fit in zip(matches, fits, strict=True) if fit]

drawing: Any = None
drawing = cv2.drawMatches(images[0], first.to_cv2(), images[1], second.to_cv2(), good, drawing)
if not cv2.imwrite(sys.argv[3], drawing):
    sys.exit(f"cannot write {sys.argv[3]}")
print(f"{len(good)} of {len(matches)} matches fit")
