"""OpenAI's videos. Each is the same placeholder."""

from msgspec.structs import replace

from ..core.errors import ProviderError
from ..engine.state.job import Job, Stage
from ..providers.readers.resources.openai import NewVideo
from .kind import Kind
from .resource import Resource
from .visit import View, Visit


class Video(Resource, frozen=True, kw_only=True):
    kind = "video"
    job: Job
    asked: NewVideo
    status: Stage = "queued"
    progress: int = 0
    """In percent. It and the status are filled in when the video is polled."""


async def create(visit: Visit) -> View:
    asked = visit.sent(NewVideo)
    video = Video(id=visit.new_id(), created_at=visit.now, job=visit.new_job(), asked=asked)
    await visit.shelf.add(video)
    return View(video)


async def polled(visit: Visit, video: Video) -> Video:
    job = video.job
    return replace(video, status=job.stage(visit.now), progress=int(100 * job.share(visit.now)))


async def content(visit: Visit) -> View:
    video = await polled(visit, await visit.shelf.get(Video, visit.id))
    if video.status != "completed":
        raise ProviderError("no_content", "The video is not ready yet.", 404)
    return View(video)


VIDEOS = Kind(Video, {"create": create, "content": content}, polled)
