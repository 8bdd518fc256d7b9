"""A model behind an HTTP endpoint."""

import hashlib
from collections.abc import Sequence

from lexaudit.core.errors import InputError
from lexaudit.models.classifier import Input, Scores
from lexaudit.models.errors import ModelError
from lexaudit.models.http.address import Address
from lexaudit.models.http.connection import Connection
from lexaudit.models.http.messages import Messages
from lexaudit.models.options import ModelOptions
from lexaudit.models.outputs.answers import AnswerReader
from lexaudit.models.pace import Paced

USUAL_CONCURRENCY = 4


class EndpointClassifier(Paced):
    def __init__(self, url: str, options: ModelOptions) -> None:
        super().__init__(options.rate_limit)
        self.concurrency = options.concurrency or USUAL_CONCURRENCY
        self.labels = tuple(options.labels) if options.labels else None
        self._address = Address(url)
        self.name = self._address.name
        self._messages = Messages(self._address.path, options)
        self._connection = Connection(self._address, options, self)
        self._censor = self._connection.censor
        self._reader = AnswerReader(
            self.name, self.labels, options.logits, self._censor.quote, options
        )
        self.flag_at, self.multi_label = options.thresholds, bool(options.multi_label)
        self._model_name = options.model_name or ""
        self._request_size = 1 if self._messages.takes_one_text else options.request_size
        self._has_answered, self.task = False, options.asked_task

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
        found = self._messages.answers(response, len(inputs), self._censor.quote)
        answers = self._reader.read(found, len(inputs))
        # Labels go into every report as they are, and some servers send errors with status 200.
        labels = {label for one in answers for label in (*one.probabilities, one.stated or "")}
        if not self.labels and not all(map(self._censor.is_name, labels)):
            raise InputError(
                f"{self.name} answered with a label that may repeat a secret of the request "
                f"({self._censor.quote(max(labels, key=len))[:200]}); if its answers are sound, "
                "name its classes with --labels."
            )
        names = [span.label for one in answers for span in one.spans or ()]
        names += [document for one in answers for document, _ in one.ranking or ()]
        if any(map(self._censor.repeats_secret, set(names))):
            raise InputError(
                f"{self.name} answered with an id or a type that repeats a secret of the request; "
                "check --response-path."
            )
        self._has_answered = True
        return answers

    def fingerprint(self) -> str:
        asked = (self.name, self._messages.api, self._messages.template)
        query = self._address.digest() or ""
        return hashlib.sha256((repr(asked) + query + self._model_name).encode()).hexdigest()

    def close(self) -> None:
        super().close()
        self._connection.close()
