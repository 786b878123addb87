"""Answers questions about some files, and says which file each answer came from.

It is an ordinary OpenAI application. With `make run` in another terminal:

    export OPENAI_BASE_URL=http://127.0.0.1:8100/v1 OPENAI_API_KEY=anything
    python examples/ask_my_files/ask.py "When are dogs welcome?" [FILE ...]
"""

import sys
from pathlib import Path
from typing import Self

from openai import OpenAI


class Library:
    """Uploads the files, and deletes all that it has made when it is closed."""

    def __init__(self, paths: list[Path]) -> None:
        self.client = OpenAI()
        self.store = self.client.vector_stores.create(name="My files")
        self.conversation = self.client.conversations.create()
        self.client.vector_stores.file_batches.upload_and_poll(self.store.id, files=paths)

    def ask(self, question: str) -> tuple[str, list[str]]:
        response = self.client.responses.create(
            model="gpt-4o",
            input=question,
            conversation=self.conversation.id,
            tools=[{"type": "file_search", "vector_store_ids": [self.store.id]}],
        )
        notes = response.output[-1].content[0].annotations
        return response.output_text, sorted({note.filename for note in notes})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self.client.vector_stores.files.list(self.store.id):
            self.client.files.delete(file.id)
        self.client.vector_stores.delete(self.store.id)
        self.client.conversations.delete(self.conversation.id)
        self.client.close()


if __name__ == "__main__":
    question, *names = sys.argv[1:] or ["How many days of holiday do I get?"]
    handbook = sorted(Path(__file__).with_name("handbook").iterdir())
    with Library(list(map(Path, names)) or handbook) as library:
        answer, sources = library.ask(question)
    print(answer)
    print("Sources:", ", ".join(sources) or "none")
