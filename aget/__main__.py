"""The entry point of the `aget` command."""

import gc
import os

from aget.resident.address import may_be_running


def main() -> None:
    # Most calls end before collecting would pay, and it costs about 70 ms of Scrapy's import.
    # Long runs and servers turn it on again.
    gc.disable()
    is_lost = False
    if may_be_running():
        from aget.resident.handover import run_warm

        try:
            if (code := run_warm()) is not None:
                os._exit(code)
        except KeyboardInterrupt:
            os._exit(130)
        except ConnectionError:
            is_lost = True
    from aget.workers import startup

    startup.import_click()
    from aget.cli.main import main as run_cli

    run_cli(is_lost)


if __name__ == "__main__":
    main()
