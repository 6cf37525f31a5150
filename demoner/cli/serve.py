"""Tag over HTTP, also as Label Studio's machine-learning backend."""

import argparse
import os

from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tagger_flags.add_tagger(parser)
    parser.add_argument("--host", default="127.0.0.1", help="(default: this machine only)")
    flags.add_port(parser, 8000)
    for flag, default, text in (
        ("--max-bytes", 1_000_000, "the largest body of a request"),
        ("--max-waiting", 256, "the most requests that may wait to be tagged"),
    ):
        text += f" (default: {default:,})"
        parser.add_argument(flag, type=flags.count, default=default, metavar="N", help=text)
    tagger_flags.add_model_options(parser)


def run(options: argparse.Namespace) -> None:
    tagger = tagger_flags.chosen_tagger(options)
    for library in ("fastapi", "uvicorn"):
        require("serve", library, "web")

    from demoner.api.tagger import Tagger
    from demoner.runtime import web
    from demoner.serving import server

    key = os.environ.get("DEMONER_API_KEY", "").strip()
    with web.bound(options.host, options.port) as listener:
        if not key and not web.is_loopback(listener):
            notice("warning: other machines can use this server with no key; set DEMONER_API_KEY")
        model = tagger.load()
        notice(f"tagging on {model.describe_device()}")
        app = server.make_app(
            Tagger(model), key=key, max_bytes=options.max_bytes, max_waiting=options.max_waiting
        )
        web.listen(app, listener)
