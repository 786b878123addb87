"""Every kind of part that a reply can have."""

from typing import get_args

from . import hosted, parts

ReplyPart = (
    parts.Text
    | parts.Reasoning
    | parts.RedactedThinking
    | parts.Refusal
    | parts.ToolCall
    | parts.ShellCall
    | parts.PatchCall
    | parts.ComputerCall
    | hosted.WebSearch
    | hosted.WebFetch
    | hosted.CodeExecution
    | hosted.FileSearch
    | hosted.McpTools
    | hosted.McpApproval
    | hosted.McpCall
    | hosted.ToolSearch
    | hosted.Compaction
    | hosted.Image
    | hosted.Audio
)
"""Each has `text`: what the model writes for it, which is counted and paced."""

BASIC_KINDS = ("text", "reasoning", "refusal", "tool")
"""Those of the first release, which are all that a user's templates are taken to know."""

SPEC_KINDS = (
    *(part.kind for part in get_args(ReplyPart) if part is not parts.RedactedThinking),
    *("url_citation", "document_citation", "file_citation", "logprobs"),
)
"""What a spec's `parts` may list."""
