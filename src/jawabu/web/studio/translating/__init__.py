"""Translating a benchmark into other languages, as IrokoBench was made."""
