"""Says lines as 16 kHz samples. See scripts/kokoro."""

import sys
from pathlib import Path

import numpy
import onnxruntime
from kokoro_onnx.tokenizer import Tokenizer
from scipy.signal import resample_poly

model, voice = onnxruntime.InferenceSession(sys.argv[1]), Path(sys.argv[2])
styles = numpy.fromfile(voice, numpy.float32).reshape(-1, 1, 256)  # one for each length of text
accent = "en-gb" if voice.name.startswith("b") else "en-us"
tokenizer = Tokenizer()

for line in sys.stdin:
    path, text = line.rstrip("\n").split("\t", 1)
    tokens = tokenizer.tokenize(tokenizer.phonemize(text, accent))
    inputs = {"input_ids": [[0, *tokens, 0]], "style": styles[len(tokens)], "speed": numpy.ones(1, numpy.float32)}
    sound = resample_poly(model.run(None, inputs)[0].ravel(), 2, 3)
    Path(path).write_bytes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
