"""Draws app.svg, beside this file, from a demo run: `python docs/images/screenshot.py runs/demo`."""

import argparse
import asyncio
import os
import re
from pathlib import Path

from tf_mumt.runs.folder import RunFolder
from tui.app import MumtApp
from tui.messages import OpenRun

SIZE = (132, 38)


async def screenshot(run: Path) -> str:
    app = MumtApp(run.parent)
    async with app.run_test(size=SIZE) as pilot:
        app.post_message(OpenRun(run))
        await pilot.pause(1)
        while app.workers:
            await pilot.pause(0.1)
        await pilot.pause(0.5)
        return app.export_screenshot(title="mumt", simplify=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the folder that `mumt demo` trained into")
    run = RunFolder.open(parser.parse_args().run).path.resolve()
    picture = Path(__file__).resolve().with_name("app.svg")
    os.chdir(run.parent.parent)  # so that the picture shows no absolute path
    svg = asyncio.run(screenshot(run.relative_to(Path.cwd())))
    # Without its web font the picture asks nothing of the network.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    picture.write_text(
        svg.replace("Fira Code, monospace", "Fira Code, DejaVu Sans Mono, Menlo, monospace"), "utf-8"
    )


if __name__ == "__main__":
    main()
