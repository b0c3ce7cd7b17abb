"""Licence files."""

import pytest

from sources.licences import licence_of_folder

BSD = "Redistribution and use in source and binary forms, with or without modification. "


@pytest.mark.parametrize(
    ("text", "licence"),
    [
        ("Apache License\n   Version 2.0, January 2004\n\nBundled: MIT License", "Apache-2.0"),
        (BSD, "BSD-2-Clause"),
        (BSD + "No name may be used to endorse or promote products.", "BSD-3-Clause"),
        ("Attribution 4.0 International\n\nunder the CC0 Public Domain Dedication", "CC-BY-4.0"),
        ("Attribution-ShareAlike 4.0 International", "CC-BY-SA-4.0"),
        ("Attribution-NonCommercial-NoDerivatives 4.0 International", "CC-BY-NC-ND-4.0"),
        ("Creative Commons Attribution-NoDerivs 3.0 Unported", "CC-BY-ND-3.0"),
        ("Creative Commons Attribution, Non-Commercial, Share Alike 4.0", "CC-BY-NC-SA-4.0"),
        ("https://creativecommons.org/licenses/by-nc-sa/4.0/", "CC-BY-NC-SA-4.0"),
        ("Code: MIT License. Text: CC BY-NC 4.0.", "CC-BY-NC-4.0"),
        (
            "GNU GENERAL PUBLIC LICENSE\nVersion 3\nGNU Affero General Public License",
            "GPL-3.0-only",
        ),
        ("MIT License with the Commons Clause", None),
        ("All rights reserved.", None),
        ("Proprietary and confidential. It bundles lodash, under the MIT License.", None),
        ("Acme Terms. Look, but do not touch.\n\nThird-party: lodash (MIT License)", None),
        ("Acme Terms. It uses lodash, under the MIT License.", None),
        ("You may not copy this. lodash: MIT License", None),
        ("The code has the MIT License. The docs are © Acme, all rights reserved.", None),
        ("Code: MIT License. Manual: GNU Free Documentation License.", "GFDL"),
        ("Copyright Acme. All rights reserved.\n\nMIT License", "MIT"),
        ("CC BY 4.0 Non-Commercial", "CC-BY-NC-4.0"),
        ("CC BY-NC 4.0. Share it for NonCommercial purposes only.", "CC-BY-NC-4.0"),
        ("CC BY 4.0, for non-commercial purposes only.", None),
        ("CCBYNCSA4.0", "CC-BY-NC-SA-4.0"),
        ("CC BY samples", "CC-BY"),
    ],
)
def test_a_licence_file(tmp_path, text, licence):
    (tmp_path / "LICENSE.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert licence_of_folder(tmp_path) == licence


def test_the_strictest_file_wins(tmp_path):
    assert licence_of_folder(tmp_path) is None
    (tmp_path / "COPYING").write_text("MIT License")
    (tmp_path / "LICENSE-docs").write_text("CC BY-SA 4.0")
    assert licence_of_folder(tmp_path) == "CC-BY-SA-4.0"
    (tmp_path / "LICENSE-DATA").write_text("CC BY-NC 4.0")
    assert licence_of_folder(tmp_path) == "CC-BY-NC-4.0"


def test_other_names_and_encodings(tmp_path):
    (tmp_path / "MIT-LICENSE.txt").write_text("MIT License", encoding="utf-16")
    assert licence_of_folder(tmp_path) == "MIT"
