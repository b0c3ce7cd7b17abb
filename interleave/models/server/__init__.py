"""Any OpenAI-compatible server. Only `transport` imports openai."""
