"""Results that a profile keeps, so that they go when it does."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Results:
    """The latest few answers on each topic. Threads that ask the same wait for one to work it out."""

    def __init__(self) -> None:
        self._topics: dict[str, tuple[threading.RLock, dict[Hashable, Any]]] = {}

    def get(
        self,
        topic: str,
        question: Hashable,
        work_out: Callable[[], T],
        most: int = 1,
        keeps: Callable[[T], bool] = lambda answer: True,
    ) -> T:
        lock, answers = self._topics.setdefault(topic, (threading.RLock(), {}))
        with lock:
            answer: T = answers[question] if question in answers else work_out()
            answers.pop(question, None)
            if keeps(answer):
                answers[question] = answer
            if len(answers) > most:
                del answers[next(iter(answers))]
            return answer

    def has(self, topic: str, question: Hashable) -> bool:
        return topic in self._topics and question in self._topics[topic][1]
