"""The entry point of the `aget` command."""

import gc


def main() -> None:
    # Most calls end before collecting would pay, and it costs about 70 ms of Scrapy's import.
    # Long runs and servers turn it on again.
    gc.disable()
    from aget.cli.main import main as run_cli

    run_cli()


if __name__ == "__main__":
    main()
