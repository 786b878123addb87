"""All that one app has worked out from its config, for every request to use."""

from .. import resources
from ..config import Config
from ..engine.engine import Engine
from ..pipeline.service import Service
from .guard import Guard
from .metrics import Metrics


class Runtime(Service):
    """What the pipeline needs, and what only HTTP does."""

    def __init__(
        self, config: Config, engine: Engine, metrics: Metrics, earlier: Service | None = None
    ) -> None:
        super().__init__(config, engine, resources, earlier)
        self.metrics = metrics
        self.guard = Guard(config)
        self.budget_scale = engine.settings.budget_scale
        self.max_body_bytes = engine.settings.max_body_bytes
