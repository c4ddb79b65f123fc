"""Chrome: rendering, the current tab and action plans. Only `chrome` loads without Playwright."""
