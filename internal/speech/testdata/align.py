"""Prints, for each line `FILE WORDS...` of its input, the sample at which each word of the 16 kHz recording ends.

The line is empty if the words cannot be found in it.
"""

import sys

from pocketsphinx import Decoder

SAMPLES_PER_FRAME = 160

decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")
for line in sys.stdin:
    path, *words = line.split()
    ends = []
    if all(decoder.lookup_word(word) for word in words):
        decoder.set_align_text(" ".join(words))
        decoder.start_utt()
        with open(path, "rb") as recording:
            decoder.process_raw(recording.read(), full_utt=True)
        decoder.end_utt()
        ends = [(found.end_frame + 1) * SAMPLES_PER_FRAME for found in decoder.seg() or [] if found.word[0].isalpha()]
    print(*(ends if len(ends) == len(words) else []))
