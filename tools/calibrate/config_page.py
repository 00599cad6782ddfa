#!/usr/bin/python3
"""Rewrites the tables of keys in docs/configs.md from `tmasim config`."""

from pathlib import Path

from recordings import ROOT, Simulator

PAGE = ROOT / "docs" / "configs.md"
BEGIN = "<!-- made by tools/calibrate/config_page.py -->\n"
FAMILIES = {"NVIDIA": "h100", "Intel Xe": "pvc", "Intel AMX": "sapphire-rapids"}


def page(program: Path) -> str:
    lines = [PAGE.read_text().split(BEGIN)[0] + BEGIN]
    for title, machine in FAMILIES.items():
        lines += [f"### {title}", "", "| Key | Unit | Meaning |", "|---|---|---|"]
        lines += [f"| `{key.name}` | {key.unit} | {key.meaning} |" for key in Simulator(machine, program).parameters()]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(Simulator.program))
