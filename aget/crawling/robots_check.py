"""What a crawl asks about robots.txt. The engine's `Robots` gives the real answers."""


class RobotsCheck:
    """This base class allows everything, as `--ignore-robots` does."""

    async def allow(self, url: str) -> bool:
        return True

    async def wait_briefly(self, url: str) -> bool:
        """Whether the origin's robots.txt is there, after at most a short wait for it."""
        return True

    def is_late(self, url: str) -> bool:
        """Whether `wait_briefly` has given up on the file, and it has not come since."""
        return False

    async def next_arrival(self) -> None:
        """Wait for one of the late files."""
