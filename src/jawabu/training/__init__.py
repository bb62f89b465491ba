"""Fine-tuning of retrievers, readers and NLI models."""
