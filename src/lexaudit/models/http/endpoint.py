"""A model behind an HTTP endpoint."""

import hashlib
from collections.abc import Sequence

from lexaudit.models.adapters.answers import AnswerReader
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.errors import ModelError
from lexaudit.models.http.connection import Connection
from lexaudit.models.http.messages import Messages
from lexaudit.models.options import ModelOptions
from lexaudit.models.pace import Paced

_USUAL_CONCURRENCY = 4


class EndpointClassifier(Paced):
    def __init__(self, url: str, options: ModelOptions) -> None:
        super().__init__(options.rate_limit)
        self.concurrency = options.concurrency or _USUAL_CONCURRENCY
        self.labels = tuple(options.labels) if options.labels else None
        self._messages = Messages(url.partition("?")[0], options)
        self._connection = Connection(url, options, self)
        self.name = self._connection.name
        self._reader = AnswerReader(self.name, self.labels, options.logits)
        self._request_size = 1 if self._messages.takes_one_text else options.request_size
        self._has_answered = False

    def predict(self, inputs: Sequence[Input]) -> list[Scores]:
        answers: list[Scores] = []
        failure: ModelError | None = None
        # The oracle has counted the whole batch, so a refused part does not keep back the rest.
        for start in range(0, len(inputs), self._request_size):
            try:
                answers += self._ask(inputs[start : start + self._request_size])
            except ModelError as error:
                failure = failure or error
        if failure and not self._has_answered:
            shape = f"the {self._messages.api} shape" if self._messages.api else "the template"
            raise type(failure)(f"{failure} (sent in {shape}; see --api and --request-template)")
        if failure:
            raise failure
        return answers

    def _ask(self, inputs: Sequence[Input]) -> list[Scores]:
        response = self._connection.post(self._messages.request(inputs), inputs)
        answers = self._reader.read(self._messages.answers(response, len(inputs)), len(inputs))
        self._has_answered = True
        return answers

    def fingerprint(self) -> str:
        asked = (self.name, self._messages.api, self._messages.template)
        return hashlib.sha256(repr(asked).encode()).hexdigest()

    def close(self) -> None:
        super().close()
        self._connection.close()
