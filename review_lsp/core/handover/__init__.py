"""Batches: the prompt that sends comments to an agent, and the outcomes in its reply."""
