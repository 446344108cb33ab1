"""Makes the packaged fonts from Source Sans 3.52: python make_fonts.py FOLDER_OF_TTF_FILES

They are cut down to Latin, Greek, Cyrillic and common symbols, without hinting. The licence reserves the name
"Source" for unmodified fonts, so these go by another.
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

STYLES = {"Regular": "Regular", "It": "Italic", "Semibold": "Bold", "SemiboldIt": "Bold Italic"}
UNICODES = "20-17F,192,1A0-1B0,218-21B,2C6-2DD,300-30C,370-3CE,400-45F,490-491,1EA0-1EF9,2000-22FF,25A0-25CF,2713"

for source, style in STYLES.items():
    font = TTFont(Path(sys.argv[1]) / f"SourceSans3-{source}.ttf")
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["kern", "mark"], name_IDs=[0, 5, 13, 14]))
    cutter.populate(unicodes=subset.parse_unicodes(UNICODES))
    cutter.subset(font)
    short = f"ReporterSans-{style.replace(' ', '')}"
    for key, name in {1: "Reporter Sans", 2: style, 3: short, 4: f"Reporter Sans {style}", 6: short}.items():
        font["name"].setName(name, key, 3, 1, 0x409)
    if "Bold" in style:
        font["OS/2"].usWeightClass = 700
        font["OS/2"].fsSelection = font["OS/2"].fsSelection & ~0x40 | 0x20
        font["head"].macStyle |= 1
    font.save(Path(__file__).with_name(f"{short}.ttf"))
