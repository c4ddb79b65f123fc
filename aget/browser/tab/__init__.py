"""The tab session under browse, interact and current-tab, with its actions, guards and record."""
