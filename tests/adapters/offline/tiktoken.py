"""Inspect's mock model counts tokens with tiktoken, which would download its vocabulary."""

from types import SimpleNamespace


def get_encoding(name):
    return SimpleNamespace(encode=lambda text, **options: text.split())
