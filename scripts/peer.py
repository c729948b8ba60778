"""Serves Hugging Face speech-to-speech on loopback, tuned for the least delay. Run by scripts/peer."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import nltk
import silero_vad
import soxr
import torch
from piper import PiperVoice

# The peer's own rate. It takes seconds to resample a Piper voice itself.
RATE = 16000


def serve_piper(path):
    """Starts an OpenAI-style speech endpoint, as the peer has no Piper back end, and returns its URL."""
    voice = PiperVoice.load(path)

    class Speech(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "audio/pcm")
            self.end_headers()
            for sentence in voice.synthesize(request["input"]):
                self.wfile.write(soxr.resample(sentence.audio_int16_array, sentence.sample_rate, RATE).tobytes())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Speech)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def replace_downloads():
    """Gives the peer installed packages in place of the two things that it fetches when it starts."""
    torch.hub.load = lambda *_, **__: (silero_vad.load_silero_vad(onnx=True), None)
    sentences = nltk.tokenize.PunktSentenceTokenizer()
    nltk.download = lambda *_, **__: True
    nltk.sent_tokenize = lambda text, *_, **__: sentences.tokenize(text)


def main(whisper, port, voice, llm_url, llm_model):
    replace_downloads()
    from speech_to_speech import cli  # importing it starts the downloads

    sys.argv[1:] = [
        "serve", "--host", "127.0.0.1", "--port", port, "--device", "cpu",
        "--stt", "faster-whisper", "--faster_whisper_stt_model_name", whisper,
        "--llm_backend", "chat-completions", "--model_name", llm_model,
        "--responses_api_base_url", llm_url, "--responses_api_api_key", "none",
        "--tts", "openai", "--openai_tts_base_url", serve_piper(voice), "--openai_tts_sample_rate", str(RATE),
        "--stream_batch_sentences", "1", "--speculative_reopen_ms", "0",
        "--no_enable_live_transcription", "--no_smart_turn",
    ]
    return cli.main()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
