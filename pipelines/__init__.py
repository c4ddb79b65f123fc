"""Item pipelines, installed as `aget.pipelines`."""
