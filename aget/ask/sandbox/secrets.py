"""The places that no command may read."""

import glob
import os
import pwd
from pathlib import Path

from aget.ask import config
from aget.store.home import temporary, usual

# Each Flatpak keeps its profile under .var/app, and browsers come under too many names to list.
_IN_HOME = """
.aget .ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf
.vault-token .password-store .pki .mozilla .thunderbird .terraform.d .cargo/credentials
.cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties .cache/huggingface/token
.codex/auth.json .claude/.credentials.json .gemini/oauth_creds.json .local/share/keyrings
.local/share/kwalletd .local/share/fish/fish_history .local/share/atuin .bash_sessions .zsh_sessions .histfile
snap/firefox snap/chromium
snap/brave snap/thunderbird .librewolf .var/app Library/Keychains Library/Cookies Library/Thunderbird
""".split()
_IN_CONFIG = (
    "get gcloud gh glab-cli hub op rclone git/credentials github-copilot containers/auth.json "
    "google-chrome google-chrome-beta google-chrome-unstable chromium BraveSoftware microsoft-edge mozilla "
    "vivaldi opera"
).split()
_IN_MAC_SUPPORT = ("Google/Chrome", "Chromium", "BraveSoftware", "Firefox", "Microsoft Edge", "Vivaldi")
_OF_SYSTEM = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /run/secrets".split()
_VARIABLES = """
HISTFILE GNUPGHOME KUBECONFIG DOCKER_CONFIG AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS
""".split()


def paths() -> set[Path]:
    """After links are resolved. Other users' homes count too, since root can read them."""
    homes = {
        Path.home(),
        *(
            Path(user.pw_dir)
            for user in pwd.getpwall()
            if user.pw_dir.startswith(("/home/", "/root", "/Users/"))
        ),
    }
    configs = {config.folder().parent, *(home / ".config" for home in homes)}
    # The key may be a link out of its folder.
    found = [config.folder() / "key", *map(Path, _OF_SYSTEM)]
    found += [Path(store, name) for store in (usual(), temporary()) for name in ("", "sessions")]
    found += [home / name for home in homes for name in _IN_HOME]
    # A password that was typed at the wrong prompt has no name or shape to be known by.
    found += [Path(path) for home in homes for path in glob.glob(f"{glob.escape(str(home))}/.*history*")]  # noqa: PTH207
    found += [home / "Library/Application Support" / name for home in homes for name in _IN_MAC_SUPPORT]
    found += [folder / name for folder in configs for name in _IN_CONFIG]
    found += [Path(value) for name in _VARIABLES if (value := os.environ.get(name))]
    found += Path("/etc/ssh").glob("ssh_host_*_key")
    return {Path(os.path.realpath(path)) for path in found if os.path.exists(path)}  # noqa: PTH110
