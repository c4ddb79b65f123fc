"""Scrapy settings, shared by the CLI, `scrapy crawl` and Scrapyd."""

import sys

from aget.limits import MAX_BODY_BYTES, MAX_REDIRECTS

BOT_NAME = "aget"
SPIDER_MODULES = ["aget.spiders"]
SCHEDULER = "aget.engine.scheduler.FrontierScheduler"
ASYNCIO_EVENT_LOOP = "aget.engine.windows_loop.WindowsLoop" if sys.platform == "win32" else None
# A response makes one item. Scrapy would start a hundred tasks to wait for more.
CONCURRENT_ITEMS = 1

DOWNLOAD_HANDLERS = {
    "http": "aget.engine.handlers.HttpHandler",
    "https": "aget.engine.handlers.HttpHandler",
    "local": "aget.engine.handlers.LocalHandler",
    "file": None,
    "data": None,
    "ftp": None,
    "s3": None,
}

# aget's components stand in the base settings, so that `-s ITEM_PIPELINES=...` adds to them.
DOWNLOADER_MIDDLEWARES_BASE = {
    "aget.middlewares.scope.ScopeMiddleware": 50,
    "aget.middlewares.robots.RobotsMiddleware": 100,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "aget.middlewares.render.RenderMiddleware": 540,
    "aget.middlewares.retry.RetryMiddleware": 550,
    "aget.middlewares.redirect.MetaRefreshMiddleware": 580,
    "aget.middlewares.charset.CharsetMiddleware": 585,
    "aget.middlewares.compression.CompressionMiddleware": 590,
    "aget.middlewares.redirect.RedirectMiddleware": 600,
    "aget.middlewares.cache.CacheMiddleware": 650,
    "aget.middlewares.sessions.SessionMiddleware": 700,
    "aget.middlewares.pace.PaceMiddleware": 800,
}
SPIDER_MIDDLEWARES_BASE = {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700}
ITEM_PIPELINES_BASE = {
    "aget.pipelines.record.RecordPipeline": 100,
    "aget.pipelines.artifacts.ArtifactsPipeline": 800,
    "aget.pipelines.manifest.ManifestPipeline": 900,
}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
    "scrapy.extensions.logstats.LogStats": 0,
}

# How long a silent --redis worker keeps its pages.
AGET_LEASE_SECONDS = 10
# How long it waits for a Redis that has stopped answering.
AGET_REDIS_PATIENCE_SECONDS = 30

# MODULE.CLASS of your own subclass of markdownify's MarkdownConverter, in place of aget's Markdown writer.
AGET_MARKDOWN_CONVERTER = None

# No port listens.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = MAX_BODY_BYTES
REDIRECT_MAX_TIMES = MAX_REDIRECTS
# A longer refresh is a page to be read first, not a redirect.
METAREFRESH_MAXDELAY = 6
REFERRER_POLICY = "no-referrer"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}

FEED_EXPORTERS = {"csv": "aget.engine.csv_feed.TextCsvExporter"}
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORT_FIELDS = [
    "index",
    "url",
    "final_url",
    "depth",
    "status",
    "change",
    "status_code",
    "title",
    "content",
    "page_metadata",
    "artifacts",
    "error",
]

LOG_LEVEL = "INFO"
LOG_FORMATTER = "aget.engine.logs.PageLogFormatter"
WARN_ON_GENERATOR_RETURN_VALUE = False
