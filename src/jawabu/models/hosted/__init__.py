"""Models behind an HTTP API: OpenAI, Anthropic, Cohere and OpenAI-compatible servers."""
