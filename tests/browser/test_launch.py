"""How Chrome is started."""

import shlex


def test_every_feature_that_playwright_turns_off_stays_off(aget, tmp_path):
    recorder, words = tmp_path / "chrome", tmp_path / "words"
    recorder.write_text(f'#!/bin/sh\necho "$@" > {shlex.quote(str(words))}\n')
    recorder.chmod(0o755)
    aget("get", "raw:<p>Oak", "--render", "always", env={"AGET_CHROME_COMMAND": str(recorder)}, code=1)
    lists = [word.partition("=")[2] for word in words.read_text().split() if "--disable-features" in word]
    playwrights, ours = (set(names.split(",")) for names in lists)
    assert ours - playwrights == {"WebUIOmniboxPopup", "WebUIOmniboxAimPopup"}
    assert playwrights - ours == set()
    lists = [word.partition("=")[2] for word in words.read_text().split() if "--enable-features" in word]
    playwrights, ours = (set(names.split(",")) for names in lists)
    assert ours == playwrights | {"LocalNetworkAccessForNavigations"}


def test_a_temporary_folder_that_is_too_deep_is_named(aget, tmp_path):
    (folder := tmp_path / ("deep" * 20)).mkdir()
    error = aget.error("get", "raw:<p>Oak", "--render", "always", env={"TMPDIR": str(folder)})
    assert "TMPDIR" in error["retry"]
