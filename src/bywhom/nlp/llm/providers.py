"""One request to one provider, through pydantic-ai."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from bywhom.base.errors import MissingExtra, ModelUnavailable

# Each one's address, and the variable that has its key. A key is never sent to another address unless it is named.
_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "ollama": ("http://localhost:11434/v1", ""),
    "compatible": ("", ""),
}


class Reply(NamedTuple):
    text: str
    tokens_in: int
    tokens_out: int
    is_cut_off: bool = False


class TransientError(Exception):
    """A failure that may pass. `wait` is how many seconds the provider asked for, if it did."""

    def __init__(self, cause: str, wait: float | None = None, advice: str = "try again later") -> None:
        super().__init__(cause)
        self.wait, self.advice = wait, advice


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    url: str
    key_variable: str
    seconds: int

    @property
    def address(self) -> str:
        """For messages. A query is left out, since it may hold a key."""
        return (self.url or _PROVIDERS[self.provider][0]).partition("?")[0]

    def url_and_key(self, section: str) -> tuple[str, str]:
        """The key is empty where none is needed. `section` is that of the settings, for messages."""
        default_url, default_variable = _PROVIDERS[self.provider]
        url, variable = self.url or default_url, self.key_variable or ("" if self.url else default_variable)
        if not url:
            raise ModelUnavailable(f"a compatible server needs its address: `bywhom config {section}.url URL`")
        if variable and not os.environ.get(variable):
            raise ModelUnavailable(f"there is no key for {self.provider}; set {variable}")
        return url, os.environ[variable] if variable else ""

    def price(self, tokens_in: int, tokens_out: int) -> float | None:
        """The price in US dollars, from pydantic-ai's table. A model that the user serves is free."""
        if self.provider in ("ollama", "compatible"):
            return 0.0
        with suppress(LookupError, ImportError):
            from genai_prices import Usage, calc_price

            usage, provider = Usage(input_tokens=tokens_in, output_tokens=tokens_out), self.provider
            return float(calc_price(usage, self.name, provider_id=provider.replace("gemini", "google")).total_price)
        return None

    def request(self, instructions: str, turns: list[str], max_tokens: int) -> Reply:
        """Turns alternate between user and model. It runs in a thread, as the caller's may have an event loop."""
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(lambda: asyncio.run(self._request(instructions, turns, max_tokens))).result()
            except ImportError as error:
                raise MissingExtra('a language model needs an extra: pip install "bywhom[llm]"') from error

    async def _request(self, instructions: str, turns: list[str], max_tokens: int) -> Reply:
        from pydantic_ai import messages as m
        from pydantic_ai.direct import model_request
        from pydantic_ai.exceptions import AgentRunError, ModelHTTPError, ModelQuotaExceededError

        history: list[m.ModelMessage] = [m.ModelRequest([m.SystemPromptPart(instructions), m.UserPromptPart(turns[0])])]
        for n, turn in enumerate(turns[1:]):
            history.append(m.ModelRequest([m.UserPromptPart(turn)]) if n % 2 else m.ModelResponse([m.TextPart(turn)]))
        model, client = self._model()
        try:
            pending = model_request(model, history, model_settings={"max_tokens": max_tokens}, instrument=False)
            response = await asyncio.wait_for(pending, self.seconds)
        except TimeoutError:
            raise TransientError(f"it gave no answer in {self.seconds} seconds") from None
        except ModelQuotaExceededError as error:
            raise ModelUnavailable(
                f"the quota or credit at {self.provider} is used up; check that account's plan and billing"
            ) from error
        except ModelHTTPError as error:
            if error.status_code in (408, 409, 429) or error.status_code >= 500:
                cause = "it is limiting the rate" if error.status_code == 429 else f"it failed with {error.status_code}"
                raise TransientError(cause, error.retry_after) from error
            is_bad_key = error.status_code in (401, 403)
            cause = "refused the key" if is_bad_key else f"refused the request ({error.body!s:.200})"
            raise ModelUnavailable(f"{self.provider} {cause}; check the llm settings") from error
        except (AgentRunError, ValueError, OSError) as error:
            cause = f"it could not be reached or understood ({error!s:.200})"
            raise TransientError(cause, advice="check the address, and that the model is running") from error
        finally:
            await (client.aclose() if self.provider == "gemini" else client.close())
        used = response.usage
        return Reply(response.text or "", used.input_tokens, used.output_tokens, response.finish_reason == "length")

    def _model(self) -> tuple[Any, Any]:
        """Returns the model and its client, which makes no retries of its own."""
        url, key = self.url_and_key("llm")
        key = key or "none"
        if self.provider == "openrouter" and "/" not in self.name:
            raise ModelUnavailable(
                f"OpenRouter names a model with its maker; set llm.model to openrouter:MAKER/{self.name}"
            )
        if self.provider == "anthropic":
            from anthropic import AsyncAnthropic
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            claude = AsyncAnthropic(api_key=key, base_url=url, max_retries=0, timeout=self.seconds + 1)
            return AnthropicModel(self.name, provider=AnthropicProvider(anthropic_client=claude)), claude
        if self.provider == "gemini":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            provider = GoogleProvider(api_key=key, base_url=url)
            return GoogleModel(self.name, provider=provider), provider.client.aio
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.ollama import OllamaProvider
        from pydantic_ai.providers.openai import OpenAIProvider
        from pydantic_ai.providers.openrouter import OpenRouterProvider

        client = AsyncOpenAI(api_key=key, base_url=url, max_retries=0)
        # Each knows where its server departs from OpenAI's protocol, as in the name of the limit on tokens.
        own: dict[str, Any] = {"ollama": OllamaProvider, "openrouter": OpenRouterProvider}
        return OpenAIChatModel(self.name, provider=own.get(self.provider, OpenAIProvider)(openai_client=client)), client
