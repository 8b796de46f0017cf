"""Posting to the model's server. This is loaded only when a request is made."""

import ssl
from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError, MaxRetryError, ReadTimeoutError

from recorder import __version__
from recorder.agents.llm.model_choice import Model
from recorder.errors import RecorderError
from recorder.language.messages import tr

_LARGEST_REPLY = 2_000_000
_LONGEST_WAIT = 120


class Unreachable(RecorderError):
    pass


class _BriefRetry(Retry):
    """A model that was too slow is not asked again, and nor is a server that wants a long wait."""

    def increment(self, *arguments: Any, **outcome: Any) -> Self:
        if isinstance(outcome.get("error"), ReadTimeoutError):
            raise outcome["error"]
        if "response" in outcome and (self.get_retry_after(outcome["response"]) or 0) > _LONGEST_WAIT:
            raise MaxRetryError(outcome["_pool"], None)
        return super().increment(*arguments, **outcome)


def post(model: Model, body: object) -> tuple[int, bytes]:
    """The status and the body of the reply."""

    # Given as `auth`, it also keeps .netrc from being read.
    def with_key(request: requests.PreparedRequest) -> requests.PreparedRequest:
        if model.api_key:
            request.headers["Authorization"] = f"Bearer {model.api_key}"
        return request

    passing = [408, 409, 429, *range(500, 600)]
    retry = _BriefRetry(
        2, connect=0, other=0, allowed_methods=None, status_forcelist=passing, backoff_factor=0.5, raise_on_status=False
    )
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=retry))
            # What is meant for this machine goes to no proxy.
            session.trust_env = not model.is_local
            response = session.post(
                _url_of(model.endpoint),
                json=body,
                headers={"User-Agent": f"recorder/{__version__}"},
                auth=with_key,
                timeout=model.timeout,
                # A redirect would take the text and the key to a place that the user did not name.
                allow_redirects=False,
                verify=ssl.get_default_verify_paths().cafile or True,
                stream=True,
            )
            return response.status_code, response.raw.read(_LARGEST_REPLY, decode_content=True)
    except (requests.ReadTimeout, ReadTimeoutError) as error:
        raise Unreachable(tr("no answer in {} seconds", format(model.timeout, ".3g"))) from error
    except (OSError, HTTPError, ValueError) as error:
        raise Unreachable(tr("cannot reach it ({})", _first_cause(error))) from error


def _url_of(endpoint: str) -> str:
    base, mark, query = endpoint.partition("?")
    base = base.rstrip("/").removesuffix("/chat/completions")
    if base.count("/") == 2:
        base += "/v1"
    return f"{base}/chat/completions{mark}{query}"


def _first_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
